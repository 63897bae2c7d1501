"""Run the model's statements and calls on terms."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from anywarp.compiler.ptx import amdgcn
from anywarp.compiler.ptx.syntax import PtxSyntaxError
from anywarp.tools.check.flow import assembly, library, terms
from anywarp.tools.check.flow.events import AXES, Access, Grouping, LaunchEvent, Role, Trace, Use
from anywarp.tools.check.flow.expressions import CallFrame, Evaluator, Place, Slot
from anywarp.tools.check.flow.recorder import SIZES, conjunction
from anywarp.tools.check.flow.terms import UNKNOWN, Buffer, Counter, Input, Iterations, Term
from anywarp.tools.check.syntax import model
from anywarp.tools.check.syntax.model import Expr, FunctionDecl, Statement, VarDecl
from anywarp.tools.check.syntax.source import SourceSpan

_SMALL_FUNCTION: Final = 80  # nodes; a larger one is entered only if warps can matter to it
_MOST_STEPS: Final = 150_000
_DEEPEST_CALL: Final = 24
_WARP_SIZE_ATTRIBUTES: Final = ("AttrWarpSize", "ATTRIBUTE_WARP_SIZE", "AttributeWarpSize")


@dataclass(slots=True)
class Progress:
    """What the interpreters of one translation unit share."""

    relevant: Collection[FunctionDecl]
    entered: set[SourceSpan] = field(default_factory=set)
    skipped: dict[SourceSpan, str] = field(default_factory=dict)  # with the reason


class Interpreter(Evaluator):
    def __init__(self, trace: Trace, progress: Progress) -> None:
        super().__init__(trace)
        self._progress = progress
        self._stack: list[FunctionDecl] = []
        self._loops = 0

    def run(self) -> None:
        function, launch = self.trace.function, self.trace.launch
        given = launch.arguments if launch else ()
        for number, parameter in enumerate(function.parameters):
            value = given[number] if number < len(given) else UNKNOWN
            if not launch and parameter.initializer:
                value = self.initial(parameter, parameter.initializer)
            self.state[parameter] = self._input(parameter, value)
        frame = CallFrame(template_arguments=launch.template_arguments if launch else ())
        result = self._enter(function, frame)
        self.recorder.record(Access(function.span, self.recorder.context, None, UNKNOWN, result))

    def _input(self, parameter: VarDecl, value: Term) -> Term:
        if parameter.type.kind == "pointer" and not isinstance(value.detail, Buffer):
            buffer = Buffer(parameter, parameter.shared, parameter.volatile)
            return terms.pointer(buffer, terms.number(0))
        if value is UNKNOWN:
            value = terms.unknown((), parameter.type)
            self.trace.holders[value] = parameter
        return value

    def call(self, call: model.CallExpression) -> Term:
        callee = call.callee
        if call.configuration:
            self._launch(call)
            return UNKNOWN
        if callee is None or not self._should_enter(callee):
            return self._opaque_call(call)
        this = self.place(call.receiver) if call.receiver else None
        if call.receiver and call.receiver.type.kind == "pointer":
            this = self.place(model.Unary(call.span, model.OTHER, "*", call.receiver))
        if call.constructs:
            this = Slot(VarDecl("", call.type, call.span))
        templated = tuple(map(self.evaluate, call.template_arguments))
        given = [
            *call.arguments,
            *(p.initializer for p in callee.parameters[len(call.arguments) :]),
        ]
        bound = [(p, self._argument(p, a)) for p, a in zip(callee.parameters, given, strict=False)]
        for parameter, value in bound:
            self._bind(parameter, value)
        result = self._enter(callee, CallFrame(this, templated or self.frame.template_arguments))
        return self.read(this, call.span) if this and call.constructs else result

    def _should_enter(self, callee: FunctionDecl) -> bool:
        if callee in self._stack:
            return False
        relevant = callee in self._progress.relevant
        if self.steps > _MOST_STEPS or len(self._stack) > _DEEPEST_CALL:
            if relevant:
                root = self.trace.function
                reason = f"`{root.name}` is too large to follow into every function it calls"
                self._progress.skipped[root.span] = reason
            return False
        passes_memory = callee.device and any(p.volatile for p in callee.parameters)
        return relevant or passes_memory or callee.size <= _SMALL_FUNCTION * (1 + 4 * callee.device)

    def _argument(self, parameter: VarDecl, given: Expr | None) -> Term | Place:
        if given is None:
            return UNKNOWN
        is_place = isinstance(given, model.DeclRef | model.Member | model.Index)
        builtin = isinstance(given, model.Member) and isinstance(given.base, model.Builtin)
        if parameter.type.reference and is_place and not builtin:
            return self.place(given)
        return self.initial(parameter, given)

    def _bind(self, variable: VarDecl, value: Term | Place) -> None:
        if isinstance(value, Term):
            self.references.pop(variable, None)
            self.state[variable] = value
            if variable.volatile and isinstance(value.detail, Buffer):
                value.detail.volatile = True
        else:
            self.references[variable] = value

    def _enter(self, function: FunctionDecl, frame: CallFrame) -> Term:
        recorder = self.recorder
        self._progress.entered.add(function.span)
        outer = self.frame, recorder.function, recorder.guards
        self.frame, recorder.function, frame.outer_guards = frame, function, len(recorder.guards)
        self._stack.append(function)
        if function.body:
            self._execute(function.body)
        self._stack.pop()
        self.frame, recorder.function, recorder.guards = outer
        result = frame.results.pop()[1] if frame.results else UNKNOWN
        for condition, value in reversed(frame.results):
            result = terms.select(condition, value, result)
        return result

    def _opaque_call(self, call: model.CallExpression) -> Term:
        arguments = [self.evaluate(argument) for argument in call.arguments]
        for argument, written in zip(arguments, call.arguments, strict=True):
            if isinstance(argument.detail, Slot):
                self.write(argument.detail, _output(call, arguments), written.span)
        for parameter, given in zip(
            call.callee.parameters if call.callee else (), call.arguments, strict=False
        ):
            if parameter.type.reference and parameter.assigned:
                self.write(self.place(given), terms.unknown(arguments), given.span)
        if call.name in {"warp_size", "warpSize"} and not arguments:  # as PyTorch asks
            return terms.WIDTH
        return library.call(self.recorder, call, arguments)

    def _launch(self, call: model.CallExpression) -> None:
        kernel, configuration = call.callee, call.configuration
        if kernel is None or len(configuration) < 2:
            return
        grid, block, shared = [*map(self.evaluate, configuration), UNKNOWN][:3]
        pairs = zip(kernel.parameters, call.arguments, strict=False)
        launch = LaunchEvent(
            call.span,
            self.recorder.context,
            kernel,
            _extents(grid),
            _extents(block),
            configuration[1].span,
            shared,
            tuple(self.initial(parameter, given) for parameter, given in pairs),
            tuple(map(self.evaluate, call.template_arguments)),
        )
        self.recorder.record(launch)

    def _execute(self, statement: Statement) -> bool:
        """Returns whether control can go on to the next statement."""
        match statement:
            case model.CompoundStatement(statements=statements):
                return all(self._execute(inner) for inner in statements)
            case model.Declare(variable=variable) if variable.type.kind == "array":
                self.declare_array(variable)
            case model.Declare(variable=variable):
                value = None if variable.shared else variable.initializer
                self._bind(variable, self._argument(variable, value))
            case model.If():
                return self._branch(statement)
            case model.LoopStatement():
                self._loop(statement)
            case model.Return(value=value):
                if value:
                    result = self.initial(self.recorder.function.result, value)
                    condition = conjunction(self.recorder.guards[self.frame.outer_guards :])
                    self.frame.results.append((condition, result))
                return False
            case model.Jump():
                return False
            case model.Assembly():
                self._assembly(statement)
            case _:
                self.evaluate(statement)
        return True

    def _branch(self, statement: model.If) -> bool:
        recorder = self.recorder
        condition = self.evaluate(statement.condition)
        outer, before = recorder.guards, self.state
        survivors = []
        for test, arm in (
            (condition, statement.then),
            (terms.negation(condition), statement.otherwise),
        ):
            if test.constant != (0, 0):
                self.state, recorder.guards = dict(before), (*outer, test)
                if self._execute(arm):
                    survivors.append((self.state, recorder.guards))
        match survivors:
            case [(then, _), (otherwise, _)]:
                recorder.guards = outer
                self.state = {
                    variable: terms.select(condition, then[variable], otherwise[variable])
                    for variable in then.keys() & otherwise.keys()
                }
            case [(state, guards)]:
                self.state, recorder.guards = state, guards
        return bool(survivors)

    def _loop(self, loop: model.LoopStatement) -> None:
        recorder, outer = self.recorder, self.recorder.guards
        self._loops += 1
        iterations = Iterations(self._loops, loop)
        counters = [self._counter(v, iterations, loop) for v in loop.assigned if v in self.state]
        if loop.condition:
            iterations.condition = self.evaluate(loop.condition)
            recorder.record(Use(loop.condition.span, recorder.context, iterations.condition))
            recorder.guards = (*outer, iterations.condition)
        inside = recorder.guards
        self._execute(loop.body)
        recorder.guards = inside
        if loop.step:
            self.evaluate(loop.step)
        recorder.guards = outer
        for counter, first in counters:
            last = self.state.get(counter.variable, UNKNOWN)
            counter.next = last.operands[0] if isinstance(last.detail, Buffer) else last
            if last.operator != "record":
                after = replace(terms.unknown((first, last), first.type), mask=last.mask)
                is_pointer = isinstance(last.detail, Buffer)
                self.state[counter.variable] = (
                    replace(last, operands=(after,)) if is_pointer else after
                )

    def _counter(
        self, variable: VarDecl, iterations: Iterations, loop: model.LoopStatement
    ) -> tuple[Counter, Term]:
        first, counter = self.state[variable], Counter(variable, iterations)
        if first.operator == "record":
            self.state[variable] = terms.unknown([first])
            return counter, first
        buffer = first.detail if isinstance(first.detail, Buffer) else None
        start = first.operands[0] if buffer else first
        term = Term("counter", (start,), start.type, start.marks, None, start.mask, counter)
        if step := _step(loop, variable):
            amount = self.evaluate(step.value)
            term = term.with_marks(*(amount.marks & {*Input}))
            if amount.constant in SIZES and Input.BLOCK_SIZE not in amount.marks:
                written = model.Binary(step.span, step.type, "+", step.target, step.value)
                context, size = self.recorder.context, amount.constant
                stride = Grouping(step.span, context, Role.STRIDE, size, start, amount, written)
                term = term.with_marks(self.recorder.record(stride))
        iterations.counters.append(term)
        self.state[variable] = terms.pointer(buffer, term) if buffer else term
        return counter, first

    def _assembly(self, statement: model.Assembly) -> None:
        inputs = [self.evaluate(operand) for operand in statement.operands]
        try:
            if amdgcn.is_amds(statement.template):
                results = [terms.unknown(inputs)] * statement.outputs
            else:
                results = assembly.run(self.recorder, statement, inputs)
        except PtxSyntaxError as error:
            self._progress.skipped[statement.span] = f"inline PTX that does not parse: {error}"
            results = [UNKNOWN] * statement.outputs
        for output, result in zip(statement.operands, results, strict=False):
            self.store(output, self.place(output), result, None)


def _step(loop: model.LoopStatement, variable: VarDecl) -> model.Assignment | None:
    """The `variable += amount` that ends each iteration."""
    pending: list[Statement | None] = [loop.step]
    if isinstance(loop.body, model.CompoundStatement):
        pending += loop.body.statements[-2:]
    for statement in pending:
        match statement:
            case model.Binary(operator=",", left=left, right=right):
                pending += (left, right)
            case model.Assignment(
                operator="+", target=model.DeclRef(variable=target), value=amount
            ):
                simple = model.Number | model.DeclRef | model.Builtin | model.Member | model.Binary
                if target is variable and isinstance(
                    model.without_implicit_casts(amount), simple | model.TemplateParameter
                ):
                    return statement
    return None


def _extents(shape: Term) -> tuple[Term, ...]:
    fields = terms.fields_of(library.dim3([shape]))
    return tuple(fields.get(axis) or terms.unknown([shape]) for axis in AXES)


def _output(call: model.CallExpression, arguments: Sequence[Term]) -> Term:
    """What a library function leaves in a variable whose address it is given."""
    if any(given.span.text.endswith(_WARP_SIZE_ATTRIBUTES) for given in call.arguments):
        return terms.WIDTH
    if "alloc" in call.name.lower() and len(arguments) > 1:
        return terms.pointer(Buffer(None, allocated=arguments[1]), terms.number(0))
    return terms.unknown(arguments if call.callee else ())
