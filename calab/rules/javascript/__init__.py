"""WebCA's JavaScript rule programs and evaluators, run unchanged in a sandbox."""

from calab.rules.javascript.programs import from_source as from_source
