"""The founding row, the action table, the network and the genome, against their published figures."""

import numpy as np
import pytest
from pytest import approx

from calab import CalabError
from calab.worldtypes.hollow import ACTIONS, BROWSER, DAY, HUNTER, YEAR, Genome, Network, Program, Setup, Wiring, forage
from calab.worldtypes.hollow import brains as network
from calab.worldtypes.hollow.actions import TICKS, price, upkeep
from calab.worldtypes.hollow.genome import birth_draws, opening_links
from calab.worldtypes.hollow.senses import RAYS, samples_per_ray


def test_the_founding_row():
    assert BROWSER.body.tolist() == [40, 400, 0.004, 0.6, 0.25, 4, 1, 12, 0.45, 1 / 12] and BROWSER.level == 1
    assert (DAY, YEAR) == (100, 3600)


@pytest.mark.parametrize(
    ("factors", "figures"),
    [
        ({}, (0.16, 2500, 6.25, 100, 432)),
        ({0: 2}, (0.32, 1250, 3.125, 100, 432)),
        ({7: 2, 5: 0.5}, (0.16, 2500, 3.125, 200, 864)),
    ],
)
def test_what_follows_from_a_row(factors, figures):
    genome = Genome.identity()
    for gene, factor in factors.items():
        genome[gene] = factor
    row = BROWSER.stamped(genome)
    cost = upkeep(row.body)
    assert (
        cost,
        row.full / cost,
        row.bite * row.convert / cost,
        row.full / row.convert,
        RAYS * samples_per_ray(row.sight),
    ) == approx(figures)
    assert (BROWSER.bulk, BROWSER.sight, row.level) == (40, 12, 1)


def test_the_action_table():
    assert ACTIONS == ("rest", "walk", "sprint", "turn left", "turn right", "bite", "strike")
    prices = [price(BROWSER.body, action) for action in range(7)]
    assert prices == approx([0, 1.215, 4.86, 0.405, 0.405, 0.15, 4.86])
    assert TICKS == (1, 1, 1, 1, 1, 2, 2)
    assert (prices[6] / upkeep(BROWSER.body), prices[6] / prices[5]) == approx((30.375, 32.4))


def test_the_networks_layout_and_widths():
    assert (network.HIDDEN_BIASES, network.OUTPUT_WEIGHTS, network.OUTPUT_BIASES, network.NETWORK_WEIGHTS) == (
        288,
        300,
        372,
        378,
    )
    for wrong in (
        lambda: Network(outputs=7),
        lambda: Network(inputs=32),
        lambda: Wiring(8),
        lambda: Program(forage, 5),
    ):
        with pytest.raises(CalabError, match=r"inputs|outputs"):
            wrong()


def test_the_identity_genome_and_its_blocks():
    genome = Genome.identity()
    assert list(genome) == [1] * 10 + [0] * 378 + [0.5] * 7
    assert BROWSER.stamped(genome).body.tobytes() == BROWSER.body.tobytes()
    numbered = Genome(0.5 + np.arange(395) / 1000)
    blocks = [numbered.body, numbered.mind, numbered.temper, numbered.look]
    assert list(map(len, blocks)) == [10, 378, 3, 4]
    assert np.concatenate(blocks).tolist() == list(numbered)
    assert list(numbered.blocks["TEMPER"]) == ["aggression", "wariness", "tameness"]


def test_every_gene_is_clamped_at_both_ends():
    spans = [(0.25, 4)] * 7 + [(0.5, 2)] + [(0.25, 4)] * 2 + [(-4, 4)] * 378 + [(0, 1)] * 7
    genome = Genome.identity()
    for end, value in enumerate((-99, 99)):
        for gene in range(395):
            genome[gene] = value
        assert list(genome) == [span[end] for span in spans]


def test_copies_share_nothing_and_bad_genomes_are_refused():
    genome = Genome.identity()
    copy = genome.copy()
    copy[20] = 1
    assert genome[20] == 0 and not np.shares_memory(genome.genes, copy.genes)
    for genes, links in (
        (np.ones(391), np.zeros((0, 2))),
        (np.full(395, 3.0), np.zeros((0, 2))),
        (np.ones(25), [[0, 60]]),
    ):
        with pytest.raises(CalabError):
            Genome(genes, links)


@pytest.mark.parametrize(("outputs", "figures"), [(7, (39, 224, 231)), (6, (38, 192, 198))])
def test_the_opening_wiring(outputs, figures):
    links = opening_links(outputs)
    assert (len(np.unique(links)), len(links), len(Genome.identity(links, outputs).mind)) == figures


@pytest.mark.parametrize(
    ("outputs", "level", "figures", "billed"),
    [(6, 1, (144, 150, 167, 509, 48), 42), (7, 1, (144, 151, 168, 512, 80), 49), (7, 2, (168, 175, 192, 584, 56), 49)],
)
def test_the_founding_cut(outputs, level, figures, billed):
    genome = Wiring(outputs).blank(level)
    unjoined = set(map(tuple, opening_links(outputs).tolist())) - set(map(tuple, genome.links.tolist()))
    assert (len(genome.links), len(genome.mind), len(genome), birth_draws(len(genome)), len(unjoined)) == figures
    assert sum(24 <= source <= 30 for source, _ in unjoined) == billed


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: BROWSER.but(bulk=0), "bulk"),
        (lambda: HUNTER.but(level=9), "hunter's level"),
        (lambda: BROWSER.but(sight=float("nan")), "sight"),
        (lambda: BROWSER.but(diet="rock"), "diet"),
        (lambda: BROWSER.but(driver="wiring"), "driver"),
        (lambda: Setup(mutation=2), "mutation"),
        (lambda: Setup(lifespan=0.5), "lifespan"),
        (lambda: Setup([BROWSER, BROWSER]), "name of its own"),
    ],
)
def test_values_out_of_range_are_refused_by_name(make, name):
    with pytest.raises(CalabError, match=name):
        make()
