"""A step's source, as a student would write it in a notebook cell."""

import ast
import inspect
import textwrap

from bayeslab.course.exercises.steps import Code, Step


def cell_code(step: Step, code: Code | None = None) -> str:
    """The body of the step's code (or of a mistake's), with `return` as an assignment."""
    code = code or step.code
    if code.__name__ == "<lambda>":  # a wrong answer given as a value
        return f"{step.name} = {code()!r}"
    source = textwrap.dedent(inspect.getsource(code))
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    lines, body = source.split("\n"), definition.body
    if ast.get_docstring(definition) is not None:
        first = body[0].end_lineno or 0
    else:
        first = min(node.lineno for node in [body[0], *getattr(body[0], "decorator_list", [])]) - 1
        while lines[first - 1].lstrip().startswith("#"):
            first -= 1
    seed = "seed = 1  # any seed will do\n" if "seed" in step.needs(code) else ""
    if step.is_function:
        header = f"def {step.name}({ast.unparse(_own_arguments(definition))}):"
        return seed + "\n".join([header, *lines[first:]]).rstrip()

    last = body[-1]
    if not isinstance(last, ast.Return) or last.lineno <= first or last.lineno == definition.lineno:
        raise ValueError(f"The code for {step.name!r} must end with `return` on a line of its own.")
    if isinstance(last.value, ast.Name) and last.value.id == step.name:
        del lines[last.lineno - 1]
    else:
        lines[last.lineno - 1] = lines[last.lineno - 1].replace("return", f"{step.name} =", 1)
    return seed + textwrap.dedent("\n".join(lines[first:])).strip()


def blank_code(step: Step) -> str:
    """The cell in which a student starts."""
    if not step.is_function:
        return f"{step.name} = ..."
    return next(x for x in cell_code(step).split("\n") if x.startswith("def ")) + "\n    return ..."


def _own_arguments(definition: ast.FunctionDef) -> ast.arguments:
    definition.args.kwonlyargs, definition.args.kw_defaults = [], []
    return definition.args
