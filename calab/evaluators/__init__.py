"""Code that advances a world, for what no table can express.

An `Evaluator` holds no state, so any number of worlds can share one. Each world's stepper keeps a `Workspace`, hands
it to the evaluator's methods, and undoes whatever they leave half done.

    Evaluator                   base.py; Golly's trees, Larger than Life, JavaScript and the Hollow are subclasses
    └─ WrittenEvaluator         written.py: a few functions of a user's, each given the arguments that it names
       ├─ PerGrid               per_grid.py
       ├─ PerCell               per_cell.py, and cells/
       └─ Stencil               stencil.py, and stencils/

`compiling.py` turns users' Python into machine code. Only when that is first needed does it import `code_cache.py`
and `translator.py`, and with them numba.
"""
