"""Reading the IR that LLVM prints."""

from __future__ import annotations

import re

from anywarp.compiler.ir.instruction_parser import InstructionParser
from anywarp.compiler.ir.operand_parser import OperandParser
from anywarp.compiler.ir.tokens import ParseError, Tokens, unquote
from anywarp.compiler.ir.types import PointerType
from anywarp.compiler.ir.values import Function, Module, Variable

_LABEL = re.compile(r'([-\w.$]+|"[^"]*"):')
_LOCAL_LINKAGES = {"private", "internal"}


class InstructionError(ParseError):
    """An instruction was not understood. `debug` is its location in `module`, if it has one."""

    def __init__(self, message: str, module: Module, line: str) -> None:
        super().__init__(message)
        self.module = module
        self.debug = match[1] if (match := re.search(r"!dbg (!\d+)", line)) else ""


def parse_module(text: str) -> Module:
    return _ModuleParser(text).module


class _ModuleParser:
    """Declares every global first, since bodies and initialisers may refer to later ones."""

    def __init__(self, text: str) -> None:
        self.module = Module()
        self._attributes: dict[str, set[str]] = {}
        structs: dict[str, str] = {}
        self._operands = OperandParser(self.module, structs)

        variables, functions = self._sort_lines(text, structs)
        initializers = [self._declare_variable(Tokens(line)) for line in variables]
        headers = [self._declare_function(Tokens(lines[0])) for lines in functions]
        for variable, tokens in initializers:
            self._finish_variable(variable, tokens)
        for (function, names), lines in zip(headers, functions, strict=True):
            self._body(function, names, lines[1:])

    def _sort_lines(self, text: str, structs: dict[str, str]) -> tuple[list[str], list[list[str]]]:
        variables: list[str] = []
        functions: list[list[str]] = []
        lines = iter(text.split("\n"))
        for line in lines:
            if line.startswith("!"):
                name, _, node = line.partition(" = ")
                self.module.metadata[name] = node
            elif line.startswith("@"):
                variables.append(line)
            elif line.startswith("%"):
                name, _, body = line.rpartition(" = type ")
                structs[name] = "{}" if body == "opaque" else body
            elif line.startswith("declare"):
                functions.append([line])
            elif line.startswith("define"):
                functions.append([line, *iter(lambda: next(lines, "}"), "}")])
            elif match := re.match(r"attributes (#\d+) = \{(.*)\}", line):
                tokens = Tokens(match[2])
                words = self._attributes[match[1]] = set()
                while tokens.peek():
                    words.add(tokens.word())
            elif match := re.match(r'target triple = "(.*)"', line):
                self.module.triple = match[1]
            elif match := re.match(r'target datalayout = "(.*)"', line):
                self.module.layout = match[1]
        return variables, functions

    def _declare_variable(self, tokens: Tokens) -> tuple[Variable, Tokens]:
        name, space = unquote(tokens.take()), 0
        words: list[str] = []
        while not words or words[-1] not in ("global", "constant", "alias"):
            if tokens.peek() == "addrspace":
                space = self._operands.space(tokens)
            words.append(tokens.take())
        if words[-1] == "alias":
            raise ParseError(f"the alias '{name}' is not supported")
        variable = Variable(
            name,
            self._operands.type(tokens),
            type=PointerType(space),
            linkage="internal" if _LOCAL_LINKAGES.intersection(words) else "",
            constant=words[-1] == "constant",
            set_by_host="externally_initialized" in words,
        )
        self.module.variables[name] = variable
        return variable, tokens

    def _finish_variable(self, variable: Variable, tokens: Tokens) -> None:
        if tokens.peek() not in (",", ""):
            variable.initializer = self._operands.value(tokens, variable.content)
        while tokens.peek():
            if tokens.take() == "align":
                variable.align = tokens.number()

    def _declare_function(self, tokens: Tokens) -> tuple[Function, list[str]]:
        words = set()
        while not self._operands.starts_type(tokens.peek()):
            words.add(tokens.word())
        function = Function("", self._operands.type(tokens), [])
        function.name = unquote(tokens.take())
        function.is_kernel = "ptx_kernel" in words
        function.linkage = "internal" if words & _LOCAL_LINKAGES else ""
        names = []
        tokens.expect("(")
        while not tokens.accept(")"):
            if not tokens.accept("..."):
                function.arguments.append(self._operands.parameter(tokens))
                names.append(tokens.take() if tokens.peek().startswith("%") else "")
            tokens.accept(",")
        while tokens.peek():
            token = tokens.take()
            if token in self._attributes:
                function.attributes |= self._attributes[token]
            elif token == "!dbg":
                function.debug = tokens.take()
        self.module.functions[function.name] = function
        return function, names

    def _body(self, function: Function, names: list[str], lines: list[str]) -> None:
        operands, parser = self._operands, InstructionParser(self._operands)
        operands.locals, operands.forward = dict(zip(names, function.arguments, strict=True)), {}
        remaining = iter(lines)
        for line in remaining:
            if label := _LABEL.match(line):
                function.blocks.append(parser.blocks["%" + label[1]])
            elif line.lstrip()[:1] not in ("", ";", "#"):
                if not function.blocks:  # an entry without a label takes the next free number
                    numbered = sum(name[1:].isdecimal() for name in names)
                    function.blocks.append(parser.blocks[f"%{numbered}"])
                parts = [line]
                while line.endswith("[") and not parts[-1].lstrip().startswith("]"):
                    parts.append(next(remaining, "]"))
                self._statement(function, parser, " ".join(parts))
        for name in operands.forward.keys() - operands.locals.keys():
            raise ParseError(f"'{name}' is used in '{function.name}' but never defined")
        function.replace_uses({v: operands.locals[name] for name, v in operands.forward.items()})

    def _statement(self, function: Function, parser: InstructionParser, line: str) -> None:
        tokens, name = Tokens(line), ""
        if tokens.peek(1) == "=":
            name = tokens.take()
            tokens.take()
        try:
            inst = parser.instruction(tokens)
        except ParseError as error:
            raise InstructionError(str(error), self.module, line) from None
        self._operands.locals[name] = inst
        block = function.blocks[-1]
        (block.phis if inst.op == "phi" else block.body).append(inst)
