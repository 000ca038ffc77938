"""A workbook with live formulas. Users' text is only ever in cells, never in a formula."""

import io
from dataclasses import replace
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from evorisk.errors import InputError
from evorisk.exports.excel_entries import UNSURE, entry, hundredths, may_be_percent
from evorisk.exports.excel_formulas import EXCEL
from evorisk.exports.excel_rows import ROW, filled_down, write_column, write_formula
from evorisk.exports.fields import NO_DEVICE, Field, header
from evorisk.exports.formats import ExportOptions
from evorisk.exports.nesting import shallow
from evorisk.exports.recipe import Recipe
from evorisk.exports.steps import Step
from evorisk.tables.spelling import tidy
from evorisk.tables.writing import write_text

_LONGEST = 8_192  # letters in a formula
_FIRST_FIELD = 7  # the row of the sheet for one patient
_PASTED = "Table!$D:$AMJ"
_HEADINGS = f"INDEX({_PASTED},1,0)"
_POSITIONS = "(COLUMN(Lists!$D$1:$AMJ$1)-3)"
_ASKED = "A percentage? Type it as text, such as '5.6%"
_BLUE, _RED, _PALE, _GREY = "#0b6e99", "#b23a48", "#fff9e5", "#55626d"


def write(recipe: Recipe, options: ExportOptions) -> bytes:
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as workbook:
        book = _Book(workbook, recipe)
        book.write_patient()
        book.write_table(options.rows)
        book.write_about()
    table = map(workbook.get_worksheet_by_name, ("Table", "TableSteps"))
    return filled_down(buffer.getvalue(), table, options.rows)


class _Book:
    """A working sheet has three runs of columns.

    The first has facts of each field's cells: their position in the table, whether they are there,
    whether they are there twice, and whether they are in hundredths. The second has the entry of
    each number, and the third has the steps.
    """

    def __init__(self, workbook: Any, recipe: Recipe) -> None:
        self._workbook, self._recipe = workbook, recipe
        names = ("Patient", "Table", "About", "Lists", "PatientSteps", "TableSteps")
        self._sheets = {name: workbook.add_worksheet(name) for name in names}
        for name in names[3:]:
            self._sheets[name].hide()
        self._lists: dict[tuple[str, ...], str] = {}
        by_name = {column.name: column for column in recipe.model.columns_}
        self._numbers = {
            place: by_name[field.name]
            for place, field in enumerate(recipe.fields)
            if field.kind == "number"
        }
        self._steps = shallow(recipe.steps(with_flags=True))
        places = enumerate(self._steps, start=2 * len(recipe.fields))
        self._letters = {step.name: xl_col_to_name(place) for place, step in places}

    def write_patient(self) -> None:
        sheet, style, fields = self._sheets["Patient"], self._style, self._recipe.fields
        model, (risk, high, status) = self._recipe.model, map(self._single, self._recipe.answers)
        write_text(sheet, 0, 0, model.provenance_.heading, style(bold=True, font_size=15))
        sheet.write_string(1, 0, f"Fill in the yellow cells. {NO_DEVICE}", style(font_color=_GREY))
        limit = f"{100 * model.threshold_:.3g}%"
        answers = (
            ("Risk", risk, "There is a risk only if the status is ok."),
            (
                "Decision",
                f'IF({high}="","",IF({high}=1,"High risk","Not high risk"))',
                f"High risk is above {limit}.",
            ),
            (
                "Status",
                self._status(status, "PatientSteps", "2"),
                "",
            ),
        )
        large = style(bold=True, font_size=13, font_color=_BLUE, align="left", num_format="0.0%")
        for row, (name, formula, note) in enumerate(answers, start=2):
            sheet.write_string(row, 0, name, style(bold=True))
            write_formula(sheet, row, 1, formula, large)
            sheet.write(row, 2, note, style(font_color=_GREY, indent=1))
            sheet.set_row(row, 19)
        self._mark_just_above(sheet, "B3")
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
        for column, width in enumerate((40, 20, 38, 40)):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(_FIRST_FIELD, 0)
        sheet.set_selection(_FIRST_FIELD, 1, _FIRST_FIELD, 1)
        sheet.hide_gridlines(2)
        sheet.ignore_errors({"number_stored_as_text": "B1:B1048576"})
        sheet.fit_to_pages(1, 1)
        sheet.protect()
        cells = [f"Patient!$B${_FIRST_FIELD + 1 + place}" for place in range(len(fields))]
        self._write_steps("PatientSteps", cells, cells, rows=1)

    def write_table(self, rows: int) -> None:
        """Columns are found by heading and rows by number, so pasting and sorting are safe."""
        sheet, steps, fields = (
            self._sheets["Table"],
            self._sheets["TableSteps"],
            self._recipe.fields,
        )
        cells, columns = [], []
        for place, field in enumerate(fields):
            write_text(sheet, 0, 3 + place, field.name, self._heading())
            sheet.set_column(
                3 + place,
                3 + place,
                min(max(len(field.name) + 2, 11), 30),
                self._style(num_format="@") if field.kind != "date" else None,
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
            columns.append(f"INDEX({_PASTED},0,{position})")
            # A heading with nothing below it or to its right is left over from before the paste.
            onward = f"INDEX({_PASTED},2,{position}):INDEX({_PASTED},{rows + 1},COLUMNS({_PASTED}))"
            write_formula(steps, 1, place, f"IFERROR(SIGN(COUNTA({onward})),0)")
            self._write_repeat(place, tests[1], position)
        self._write_steps("TableSteps", cells, columns, rows)

        found = f"SUM(TableSteps!{xl_range_abs(1, 0, 1, len(fields) - 1)})" if fields else "0"
        empty, lacking = f"COUNTA(INDEX({_PASTED},ROW(),0))=0", f"{found}<{len(fields)}"
        repeats = f"SUM(TableSteps!{xl_range_abs(2, 0, 2, len(fields) - 1)})" if fields else "0"
        unsound = f"OR({lacking},{repeats}>0)"
        for column, step in enumerate(self._recipe.answers):
            sheet.write_string(0, column, step.name, self._heading(_BLUE))
            why = f'IF({lacking},"a column is lacking","a column is there twice")'
            fault = why if step.name == "status" else '""'
            answer = "INDEX(TableSteps!{0}:{0},ROW())".format(self._letters[step.name])
            if step.name == "status":
                answer = self._status(answer, "TableSteps", "ROW()")
            write_column(sheet, column, f'IF({empty},"",IF({unsound},{fault},{answer}))', rows)
        end = "The formulas end here. For more rows, export again with --rows."
        sheet.write_string(rows + 1, 0, end, self._style(bold=True, font_color=_RED))
        for column, (width, number) in enumerate(((9, "0.0%"), (10, "0"), (24, "General"))):
            sheet.set_column(
                column,
                column,
                width,
                self._style(bg_color="#f3f6f8", num_format=number, align="center"),
            )
        self._mark_just_above(sheet, f"A2:A{rows + 1}")
        how = (
            f"Up to {rows:,} rows, with their headings, in any order of columns. Clear the old "
            "rows first. Results appear in columns A to C."
        )
        prompt = {"input_title": "Paste a table here", "input_message": how}
        sheet.data_validation(0, 3, 0, 3, {"validate": "any", **prompt})
        sheet.ignore_errors({"number_stored_as_text": "D1:AMJ1048576"})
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

    def _mark_just_above(self, sheet: Any, risks: str) -> None:
        """Show as >10.0% a high risk that would round to the threshold of 10%."""
        risk, cut = risks.partition(":")[0], f"{self._recipe.model.threshold_:.15G}"
        rule = f"=IF(ISNUMBER({risk}),AND({risk}>{cut},ROUND({risk},3)=ROUND({cut},3)),FALSE)"
        above = self._style(num_format=f'">{100 * self._recipe.model.threshold_:.3g}%"')
        sheet.conditional_format(risks, {"type": "formula", "criteria": rule, "format": above})

    def _write_repeat(self, place: int, is_alike: str, position: str) -> None:
        """Say whether a second column with values has this field's heading."""
        names = [tidy(field.name).lower() for field in self._recipe.fields]
        if names.count(names[place]) == 1:
            second = f"MATCH(1,{is_alike}*({_POSITIONS}<>{position}),0)"
            formula = f"=IFERROR(IF(COUNTA(INDEX({_PASTED},0,{second}))>1,1,0),0)"
            self._sheets["TableSteps"].write_array_formula(2, place, 2, place, formula, None, "")

    def _write_field(self, row: int, field: Field) -> None:
        sheet, style = self._sheets["Patient"], self._style
        write_text(sheet, row, 0, field.title)
        yellow = style(
            bg_color=_PALE,
            border=1,
            border_color="#c5d0d8",
            locked=False,
            align="left",
            num_format="yyyy-mm-dd" if field.kind == "date" else "@",
        )
        sheet.write_blank(row, 1, None, yellow)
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
            if (place := row - _FIRST_FIELD) in self._numbers:
                is_unsure = f'PatientSteps!{self._entry_letter(place)}2="{UNSURE}"'
                formula = f"IF({is_unsure},{self._listed((_ASKED,))},{formula})"
            write_formula(sheet, row, 3, formula, style(font_color="#9a4f0c"))

    def _write_steps(self, name: str, cells: list[str], columns: list[str], rows: int) -> None:
        """`cells` and `columns` spell each field's cell in one row, and its cells in them all."""
        sheet, count = self._sheets[name], len(cells)
        entries = {place: f"{self._entry_letter(place)}{ROW}" for place in self._numbers}
        for place, column in self._numbers.items():
            if may_be_percent(column):
                write_formula(sheet, 3, place, f"IFERROR({hundredths(column, columns[place])},0)")
            formula = entry(column, cells[place], f"${xl_col_to_name(place)}$4")
            _fill(sheet, count + place, column.name, f'IFERROR({formula},"")', rows)
        language = replace(
            EXCEL,
            cell=lambda place: entries.get(place, cells[place]),
            step=lambda step: f"{self._letters[step.name]}{ROW}",
            words=lambda words: self._listed(words.texts),
        )
        for place, step in enumerate(self._steps, start=2 * count):
            _fill(sheet, place, step.name, language.spell(step.expression), rows)
        sheet.protect()

    def _status(self, status: str, sheet: str, row: str) -> str:
        """Spell a row's status, or else name its first number that may be a percentage."""
        if not self._numbers:
            return status
        first, last = map(self._entry_letter, (min(self._numbers), max(self._numbers)))
        entries = f"{sheet}!${first}:${last}"
        unsure = f'MATCH("{UNSURE}",INDEX({entries},{row},0),0)'
        return f'IFERROR("check % in "&INDEX({entries},1,{unsure}),{status})'

    def _entry_letter(self, place: int) -> str:
        return str(xl_col_to_name(len(self._recipe.fields) + place))

    def _listed(self, texts: tuple[str, ...]) -> str:
        """Return the range that holds these texts."""
        if texts not in self._lists:
            column = len(self._lists)
            for row, text in enumerate(texts):
                write_text(self._sheets["Lists"], row, column, text)
            self._lists[texts] = f"Lists!{xl_range_abs(0, column, len(texts) - 1, column)}"
        return self._lists[texts]

    def _single(self, step: Step) -> str:
        return f"PatientSteps!${self._letters[step.name]}$2"

    def _style(self, **style: Any) -> Any:
        return self._workbook.add_format(style)

    def _heading(self, colour: str = _GREY) -> Any:
        return self._style(bold=True, font_color="white", bg_color=colour)


def _fill(sheet: Any, column: int, heading: str, formula: str, rows: int) -> None:
    if len(formula.replace(ROW, str(rows + 1))) >= _LONGEST or column >= sheet.xls_colmax:
        raise InputError("This model is too large for Excel's formulas. Fit a smaller one.")
    write_text(sheet, 0, column, heading)
    write_column(sheet, column, formula, rows)
