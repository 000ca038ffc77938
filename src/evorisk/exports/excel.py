"""A workbook with live formulas. Users' text is only ever in cells, never in a formula."""

import io
from dataclasses import replace
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from evorisk.errors import InputError
from evorisk.exports.excel_formulas import EXCEL
from evorisk.exports.fields import NO_DEVICE, Field, header
from evorisk.exports.formats import ExportOptions
from evorisk.exports.recipe import Recipe
from evorisk.exports.steps import Step
from evorisk.tables.spelling import tidy
from evorisk.tables.writing import write_text

_LONGEST = 8_192  # letters in a formula
_FIRST_FIELD = 7  # the row of the sheet for one patient
_PASTED = "Table!$D:$AMJ"
_HEADINGS = f"INDEX({_PASTED},1,0)"
_POSITIONS = "(COLUMN(Lists!$D$1:$AMJ$1)-3)"
_BLUE, _RED, _PALE, _GREY = "#0b6e99", "#b23a48", "#fff9e5", "#55626d"


def write(recipe: Recipe, options: ExportOptions) -> bytes:
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as workbook:
        book = _Book(workbook, recipe)
        book.write_patient()
        book.write_table(options.rows)
        book.write_about()
    return buffer.getvalue()


class _Book:
    """A working sheet has a column for each raw cell, and then one for each step."""

    def __init__(self, workbook: Any, recipe: Recipe) -> None:
        self._workbook, self._recipe = workbook, recipe
        names = ("Patient", "Table", "About", "Lists", "PatientSteps", "TableSteps")
        self._sheets = {name: workbook.add_worksheet(name) for name in names}
        for name in names[3:]:
            self._sheets[name].hide()
        self._lists: dict[tuple[str, ...], str] = {}
        self._steps = recipe.steps(with_flags=True)
        places = enumerate(self._steps, start=len(recipe.fields))
        self._letters = {step: xl_col_to_name(place) for place, step in places}

    def write_patient(self) -> None:
        sheet, style, fields = self._sheets["Patient"], self._style, self._recipe.fields
        model, (risk, high, status) = self._recipe.model, map(self._single, self._recipe.answers)
        write_text(sheet, 0, 0, model.provenance_.heading, style(bold=True, font_size=15))
        sheet.write_string(1, 0, f"Fill in the yellow cells. {NO_DEVICE}", style(font_color=_GREY))
        limit = f"{100 * model.threshold_:.3g}%"
        answers = (
            ("Risk", risk, ""),
            (
                "Decision",
                f'IF({high}="","",IF({high}=1,"High risk","Not high risk"))',
                f"High risk is above {limit}.",
            ),
            ("Status", status, "There is a risk only if this is ok."),
        )
        large = style(bold=True, font_size=13, font_color=_BLUE, align="left", num_format="0.0%")
        for row, (name, formula, note) in enumerate(answers, start=2):
            sheet.write_string(row, 0, name, style(bold=True))
            _write(sheet, row, 1, formula, large)
            sheet.write_string(row, 2, note, style(font_color=_GREY))
        sheet.conditional_format(
            3,
            1,
            3,
            1,
            {
                "type": "cell",
                "criteria": "==",
                "value": '"High risk"',
                "format": style(font_color=_RED),
            },
        )
        sheet.write_row(_FIRST_FIELD - 1, 0, ("Input", "Value", "  Usual", "Note"), self._heading())
        for row, field in enumerate(fields, start=_FIRST_FIELD):
            self._write_field(row, field)
        for column, width in enumerate((32, 20, 36, 40)):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(_FIRST_FIELD, 0)
        sheet.set_selection(_FIRST_FIELD, 1, _FIRST_FIELD, 1)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 1)
        sheet.protect()
        cells = [f"Patient!$B${_FIRST_FIELD + 1 + place}" for place in range(len(fields))]
        self._write_steps("PatientSteps", cells, rows=1)

    def write_table(self, rows: int) -> None:
        """Columns are found by heading and rows by number, so pasting and sorting are safe."""
        sheet, steps, fields = (
            self._sheets["Table"],
            self._sheets["TableSteps"],
            self._recipe.fields,
        )
        cells = []
        for place, field in enumerate(fields):
            write_text(sheet, 0, 3 + place, field.name, self._heading())
            is_text = field.is_choice or field.kind == "pressure"
            sheet.set_column(
                3 + place,
                3 + place,
                min(max(len(field.name) + 2, 11), 30),
                self._style(num_format="@") if is_text else None,
            )
            name = self._listed((field.name,))
            tests = (
                f"EXACT({_HEADINGS},{name})",
                f"EXACT(LOWER(TRIM({_HEADINGS})),LOWER(TRIM({name})))",
            )
            exact, alike = (f"MATCH(TRUE,{test},0)" for test in tests)
            steps.write_array_formula(0, place, 0, place, f"=IFERROR({exact},{alike})", None, "")
            position = f"${xl_col_to_name(place)}$1"
            cells.append(f"INDEX({_PASTED},ROW(),{position})")
            # A heading with nothing below it or to its right is left over from before the paste.
            onward = f"INDEX({_PASTED},2,{position}):INDEX({_PASTED},{rows + 1},COLUMNS({_PASTED}))"
            _write(steps, 1, place, f"IFERROR(SIGN(COUNTA({onward})),0)")
            self._write_repeat(place, tests[1], position)
        self._write_steps("TableSteps", cells, rows)

        found = f"SUM(TableSteps!{xl_range_abs(1, 0, 1, len(fields) - 1)})" if fields else "0"
        empty, lacking = f"COUNTA(INDEX({_PASTED},ROW(),0))=0", f"{found}<{len(fields)}"
        repeats = f"SUM(TableSteps!{xl_range_abs(2, 0, 2, len(fields) - 1)})" if fields else "0"
        unsound = f"OR({lacking},{repeats}>0)"
        for column, step in enumerate(self._recipe.answers):
            sheet.write_string(0, column, step.name, self._heading(_BLUE))
            why = f'IF({lacking},"a column is lacking","a column is there twice")'
            fault = why if step.name == "status" else '""'
            answer = f"INDEX(TableSteps!{self._letters[step]}:{self._letters[step]},ROW())"
            for row in range(1, rows + 1):
                _write(sheet, row, column, f'IF({empty},"",IF({unsound},{fault},{answer}))')
        end = "The formulas end here. For more rows, export again with --rows."
        sheet.write_string(rows + 1, 0, end, self._style(bold=True, font_color=_RED))
        for column, (width, number) in enumerate(((9, "0.0%"), (10, "0"), (18, "General"))):
            sheet.set_column(
                column,
                column,
                width,
                self._style(bg_color="#f3f6f8", num_format=number, align="center"),
            )
        how = (
            f"Up to {rows:,} rows, with their headings, in any order of columns. Clear the old "
            "rows first. Results appear in columns A to C."
        )
        prompt = {"input_title": "Paste a table here", "input_message": how}
        sheet.data_validation(0, 3, 0, 3, {"validate": "any", **prompt})
        sheet.freeze_panes(1, 3)
        sheet.set_selection(0, 3, 0, 3)

    def write_about(self) -> None:
        sheet, model = self._sheets["About"], self._recipe.model
        lines, code = header(model), self._style(font_name="Courier New")
        for row, text in enumerate([*lines, "", *model.text_.splitlines()]):
            write_text(sheet, row, 0, text, code if row > len(lines) else None)
        sheet.set_column(0, 0, 120)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)

    def _write_repeat(self, place: int, is_alike: str, position: str) -> None:
        """Say whether a second column with values has this field's heading."""
        names = [tidy(field.name).lower() for field in self._recipe.fields]
        if names.count(names[place]) == 1:
            second = f"MATCH(1,{is_alike}*({_POSITIONS}<>{position}),0)"
            formula = f"=IFERROR(IF(COUNTA(INDEX({_PASTED},0,{second}))>1,1,0),0)"
            self._sheets["TableSteps"].write_array_formula(2, place, 2, place, formula, None, "")

    def _write_field(self, row: int, field: Field) -> None:
        sheet, style = self._sheets["Patient"], self._style
        number = {"number": "General", "date": "yyyy-mm-dd"}.get(field.kind, "@")
        write_text(sheet, row, 0, field.title)
        entry = style(
            bg_color=_PALE,
            border=1,
            border_color="#c5d0d8",
            locked=False,
            align="left",
            num_format=number,
        )
        sheet.write_blank(row, 1, None, entry)
        sheet.write_string(row, 2, field.hint, style(font_color=_GREY, indent=1))
        sheet.set_row(row, 19)
        if field.choices:
            source = {"validate": "list", "source": f"={self._listed(field.choices)}"}
            sheet.data_validation(
                row, 1, row, 1, source | {"error_type": "warning", "show_error": field.is_choice}
            )
        if found := self._recipe.reads.get(field.name):
            formula = '""'
            for step, note in zip(found.flags, field.notes, strict=True):
                formula = f"IF({self._single(step)},{self._listed((note,))},{formula})"
            _write(sheet, row, 3, formula, style(font_color="#9a4f0c"))

    def _write_steps(self, name: str, cells: list[str], rows: int) -> None:
        sheet = self._sheets[name]
        language = replace(
            EXCEL,
            cell=cells.__getitem__,
            step=lambda step: f"{self._letters[step]}\0",
            words=lambda words: self._listed(words.texts),
        )
        for column, step in enumerate(self._steps, start=len(cells)):
            sheet.write_string(0, column, step.name)
            formula = language.spell(step.expression)
            if len(formula.replace("\0", str(rows + 1))) >= _LONGEST:
                raise InputError("This model is too large for Excel's formulas. Fit a smaller one.")
            for row in range(1, rows + 1):
                _write(sheet, row, column, formula.replace("\0", str(row + 1)))
        sheet.protect()

    def _listed(self, texts: tuple[str, ...]) -> str:
        """Return the range that holds these texts."""
        if texts not in self._lists:
            column = len(self._lists)
            for row, text in enumerate(texts):
                write_text(self._sheets["Lists"], row, column, text)
            self._lists[texts] = f"Lists!{xl_range_abs(0, column, len(texts) - 1, column)}"
        return self._lists[texts]

    def _single(self, step: Step) -> str:
        return f"PatientSteps!${self._letters[step]}$2"

    def _style(self, **style: Any) -> Any:
        return self._workbook.add_format(style)

    def _heading(self, colour: str = _GREY) -> Any:
        return self._style(bold=True, font_color="white", bg_color=colour)


def _write(sheet: Any, row: int, column: int, formula: str, style: Any = None) -> None:
    """With no stored result a spreadsheet must calculate, and a preview shows no false 0."""
    sheet.write_formula(row, column, f"={formula}", style, "")
