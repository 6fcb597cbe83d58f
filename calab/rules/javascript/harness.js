// What a WebCA script expects to find, and the loops that call it. They run here, because a call from Python
// for each table entry or cell would cost more than the script itself. Bytes cross over as hex.

var program = {};
var rule = {
    worldtype: 1, randb: 0, randn: 0, rseedb: 0, rseedn: 0, rseedp: 255,
    texthb: 0, texthn: 0, textvb: 0, textvn: 0, tempb: 0, tempn: 0,
    program, evaluator: { generationFirstDone: false },
};
var map = [], omap = 0;
var console = { log() {}, warn() {}, error() {} };
var alert = function (message) { throw new Error(message); };

const calab = (() => {
    const { parse, stringify } = JSON;
    const ours = new Set(Object.getOwnPropertyNames(globalThis));
    const hex = bytes => Uint8Array.from(bytes ?? []).toHex();
    const isState = value => ["number", "boolean"].includes(typeof value) && value > -1 && value < 256;

    // Marsaglia's xorshift128, so that the world's seed decides what Math.random gives.
    function reseed([a, b, c, d]) {
        Math.random = () => {
            const t = a ^ (a << 11);
            a = b; b = c; c = d;
            d ^= (d >>> 19) ^ t ^ (t >>> 8);
            return (d >>> 0) / 4294967296;
        };
    }
    reseed([0x2545f491, 0x4f6cdd1d, 0x6c078965, 0x5851f42d]);

    let evaluate, lut;
    const hook = (name, ...given) => rule.evaluator[name]?.(...given);

    function fillBorder({ cells, dimx, dimy, phyx }, wraps) {
        for (let row = phyx; row <= dimy * phyx; row += phyx) {
            cells[row] = wraps ? cells[row + dimx] : 0;
            cells[row + dimx + 1] = wraps ? cells[row + 1] : 0;
        }
        if (wraps) {
            cells.copyWithin(0, dimy * phyx, (dimy + 1) * phyx).copyWithin((dimy + 1) * phyx, phyx, 2 * phyx);
        } else {
            cells.fill(0, 0, phyx).fill(0, (dimy + 1) * phyx);
        }
    }

    function pass() {
        const { cells, dimx, dimy, phyx, phyy } = map[omap], ncells = map[1 - omap].cells;
        for (let y = 1; y <= dimy; y++) {
            for (let p = y * phyx + 1, end = p + dimx; p < end; p++) {
                const state = evaluate(cells, phyx, phyy, p, lut, ncells);
                if (state === null) return;
                if (state === undefined) throw new TypeError("the evaluator returned no state");
                ncells[p] = state;
            }
        }
    }

    // An evaluator's own state, as text that can be saved with the world.
    const pack = (_, value) => ArrayBuffer.isView(value)
        ? { typed: value.constructor.name, hex: new Uint8Array(value.slice().buffer).toHex() } : value;
    const unpack = (_, value) => value?.typed ? new globalThis[value.typed](Uint8Array.fromHex(value.hex).buffer) : value;

    // The script's top-level variables are state too. Those of `let` and `const` are no properties of anything.
    let declared = [], atFirst = {};
    const getVariable = name => (0, eval)(name);
    const isOurs = value => [rule, rule.evaluator, map, lut, ...map, ...map.map(each => each.cells)].includes(value);

    function variables() {
        const names = [...Object.getOwnPropertyNames(globalThis).filter(name => !ours.has(name)), ...declared];
        const texts = {};
        for (const name of names.sort()) {
            try {
                const value = getVariable(name);
                if (value !== undefined && typeof value !== "function" && !isOurs(value)) texts[name] = stringify(value, pack);
            } catch {}  // it was declared inside some function
        }
        return texts;
    }

    function setVariable(name, value) {
        if (!/^[\w$]+$/.test(name)) return;
        try {
            new Function("value$", `${name} = value$`)(value);
        } catch {  // a constant, whose contents have changed
            if (Array.isArray(value)) getVariable(name).length = 0;
            Object.assign(getVariable(name), value);
        }
    }

    const exported = {
        functions: () => Object.fromEntries(Object.getOwnPropertyNames(globalThis)
            .filter(name => !ours.has(name) && typeof globalThis[name] === "function")
            .map(name => [name, globalThis[name].length])),

        text: name => String(globalThis[name]),

        prologue: () => ({ ...rule, program: undefined, evaluator: undefined }),

        tabulate(name, fields, frozen) {
            const ruleFunction = globalThis[name], table = new Uint8Array(65536);
            const callWith = new Function("f", "i", `return f(${fields.map(([s, b]) => `i >> ${s} & ${2 ** b - 1}`)})`);
            Math.random = () => { throw new Error(frozen); };
            for (let index = 0; index < 65536; index++) {
                try {
                    const state = callWith(ruleFunction, index);
                    if (!isState(state)) return { index, returned: typeof state === "string" ? stringify(state) : String(state) };
                    table[index] = state;
                } catch (error) {
                    return { index, threw: `${error}\n${error?.stack ?? ""}` };
                }
            }
            return { table: table.toHex(), lutaux: hex(rule.program.lutaux ?? program.lutaux) };
        },

        open(name, dimx, dimy, wraps, table, lutaux, names) {
            declared = names;
            atFirst = variables();
            const phyx = dimx + 2, phyy = dimy + 2;
            evaluate = globalThis[name];
            lut = Uint8Array.fromHex(table);
            program.lutaux = Uint8Array.fromHex(lutaux);
            rule.worldtype = wraps ? 13 : 12;
            map = [0, 1].map(() => ({ dimx, dimy, phyx, phyy, cells: new Uint8Array(phyx * phyy) }));
        },

        load(bordered, state, changed) {
            map[omap].cells.setFromHex(bordered);
            if (state) Object.assign(rule.evaluator, parse(state, unpack));
            for (const [name, text] of Object.entries(changed ? parse(changed) : {})) setVariable(name, parse(text, unpack));
        },

        store() {
            const changed = Object.entries(variables()).filter(([name, text]) => text !== atFirst[name]);
            const rest = changed.length ? stringify(Object.fromEntries(changed)) : "";
            return [map[omap].cells.toHex(), stringify(rule.evaluator, pack), rest];
        },

        change: () => void hook("onChange", "pattern"),

        step(randomWords) {
            reseed(randomWords);
            fillBorder(map[omap], rule.worldtype === 13);
            if (!rule.evaluator.generationFirstDone) {
                hook("generationFirst");
                rule.evaluator.generationFirstDone = true;
            }
            hook("generationStart");
            pass();
            hook("generationEnd");
            omap = 1 - omap;
        },
    };
    return { call: (name, given) => stringify(exported[name](...parse(given)) ?? null) };
})();
