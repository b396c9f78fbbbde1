"""Holds a program's formulas against its runs in the model."""

import z3

from vectutor.verify.budget import Budget, Work
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature
from vectutor.verify.symbolic.execute import SymbolicRun
from vectutor.verify.symbolic.formula import FALSE, const
from vectutor.verify.symbolic.lanes import constants
from vectutor.verify.symbolic.reassociate import Reassociation, expand
from vectutor.verify.symbolic.solver import Translation
from vectutor.verify.symbolic.terms import any_of
from vectutor.verify.testing.concrete_inputs import Run

NEVER = Budget(1e6)


def as_circuit(expression):
    """With floats written out in bits, which is how the solver sees them."""
    result = z3.BitVec("result", expression.size(), expression.ctx)
    goal = z3.Goal(ctx=expression.ctx)
    goal.add(result == expression)
    equation, *_ = z3.Then("simplify", "fpa2bv", ctx=expression.ctx)(goal)[0]
    return next(side for side in equation.children() if not side.eq(result))


def value_of(translation, roots, inputs):
    """What Z3 makes of each root on these inputs. A freeze picks 0, as it does in a run."""
    model = z3.Model(translation.context)

    def number(term):
        return model.eval(translation.done[term], model_completion=True).as_long()

    tables = {}
    for term in translation.inputs:
        tables[translation.done[term].decl()] = term
    for function, term in tables.items():
        lanes = [translation.number(int(bits), term.bits) for bits in inputs[term.detail]]
        if function.arity() == 0:
            model.update_value(function, lanes[term.args[0].value % len(lanes)])
            continue
        index, table = z3.Var(0, function.domain(0)), lanes[0]
        for place, lane in enumerate(lanes):
            table = z3.If(index == place, lane, table)
        z3.Z3_add_func_interp(model.ctx.ref(), model.model, function.ast, table.as_ast())
    return [number(root) for root in roots]


def check_formulas(program, make_inputs, reassociated=False, circuits=False):
    """On each input, the formulas give the run's fault, or its results and memory.

    Gives how many of the runs were defined, and how many were not.
    """
    signature = Signature(program, program, {})
    outcome = SymbolicRun(signature, 0, Rules(), Work.of(1e6), NEVER).run()
    assert outcome.unfinished is FALSE
    regions = [region for region in outcome.regions if region.address]
    lanes = [lane for result in outcome.results for lane in result]
    for region in regions:
        contents, size = outcome.memory.contents(region), region.element.size
        lanes += [contents.read(const(place, 64), size) for place in range(0, region.size, size)]
    roots = [any_of(outcome.faults), *(part for lane in lanes for part in lane)]
    if reassociated:
        roots = [expand(term, NEVER) for term in map(Reassociation(False, NEVER), roots)]
    translation = Translation(roots, True, NEVER)
    for root in dict.fromkeys(roots if circuits else []):
        if root.value is None:
            translation.done[root] = as_circuit(translation.done[root])
    defined = undefined = 0
    for inputs in make_inputs(signature):
        faults, *parts = value_of(translation, roots, inputs)
        run = Run(signature, inputs, 0)
        trace = run.trace
        if trace.error:
            assert faults, (program, inputs)
            undefined += 1
            continue
        values = run.outcome.values()
        ran = [lane for value in values for lane in constants(value.element, value.data)]
        rows = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        got = [(bits & ~unknown, unknown, poison) for bits, unknown, poison in rows]
        assert not faults, (program, inputs)
        assert got == [tuple(part.value for part in lane) for lane in ran], (program, inputs)
        defined += 1
    return defined, undefined
