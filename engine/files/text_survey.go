package files

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/engine/files/internal/spelling"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

// survey is what all the values of a file say about its columns.
type survey struct {
	columns []spelling.Survey
	// proven holds the styles that the columns of numbers and dates prove, rivals included.
	proven spelling.Style
}

func (f *textFile) takeSurvey() (*survey, error) {
	next, err := scanBlocks(f, func(int64) {}, f.surveyBlock)
	if err != nil {
		return nil, err
	}
	s := &survey{columns: make([]spelling.Survey, f.layout.Width)}
	err = parallel.Stream(f.ctx, f.threads, next, func(block []spelling.Survey) error {
		for i := range block {
			s.columns[i].Merge(block[i])
		}
		return nil
	})
	for i := range s.columns {
		if column := &s.columns[i]; column.Type(column.Proven) != types.Text {
			s.proven |= column.Proven
		}
	}
	return s, err
}

func (f *textFile) surveyBlock(block delimited.Block) ([]spelling.Survey, error) {
	columns, allowed := make([]spelling.Survey, f.layout.Width), f.allowedStyles()
	declared := make([]bool, len(columns))
	for _, position := range f.fields {
		declared[position] = true
	}
	scanner := delimited.NewScanner(block, f.layout.Dialect)
	for scanner.Next() {
		parallel.StopIfCanceled(f.ctx)
		for i, field := range scanner.Fields[:min(len(scanner.Fields), len(columns))] {
			if !declared[i] && columns[i].IsText() || f.isNull(field) {
				continue
			}
			text, hasComma := bytes.TrimSpace(field.Text), bytes.IndexByte(field.Text, ',') >= 0
			switch {
			case len(text) == 0:
			case field.Quoted && f.layout.QuotesText && !declared[i] && !hasComma:
				columns[i].AddText()
			case f.pointIsDecimal() && !hasComma && bytes.IndexByte(text, '.') >= 0:
				columns[i].Add(text, scanner.Line, allowed&^spelling.DecimalComma)
			default:
				columns[i].Add(text, scanner.Line, allowed)
			}
		}
	}
	return columns, inFile(f.path, scanner.Err())
}

// pointIsDecimal reports whether 1.234 needs no more evidence. Those who write decimal commas do not
// separate fields with commas and thousands with points at once.
func (f *textFile) pointIsDecimal() bool {
	return f.options.DecimalSeparator == 0 && (f.layout.Dialect.Separator == ',' || f.format == TBL || f.format == Text)
}

func (f *textFile) allowedStyles() spelling.Style {
	decimal := map[byte]spelling.Style{0: spelling.AnyDecimal, '.': spelling.DecimalPoint, ',': spelling.DecimalComma}
	order := map[string]spelling.Style{"": spelling.AnyOrder, "dmy": spelling.DayFirst, "mdy": spelling.MonthFirst}
	return decimal[f.options.DecimalSeparator] | order[f.options.DateOrder]
}

// styleOf settles how a column's numbers or dates are spelled: by an option, by its own values, or
// by those of the other columns.
func (f *textFile) styleOf(position int, column catalog.Column) (spelling.Style, error) {
	among := spelling.AnyOrder
	if column.Type.IsNumeric() {
		among = spelling.AnyDecimal
	}
	if given := f.allowedStyles() & among; given != among {
		return given, nil
	}
	s, err := f.survey()
	if err != nil {
		return 0, err
	}
	own := &s.columns[position]
	if style := s.evidence(own, among); style != 0 {
		return style, nil
	}
	doubt, reason, hint := own.Doubt, "may have the day or the month first", "DATE_ORDER 'dmy' or 'mdy'"
	if among == spelling.AnyDecimal {
		reason, hint = "may have a decimal mark or a mark between thousands", "DECIMAL_SEPARATOR '.' or ','"
		if f.layout.Dialect.Separator != ';' {
			doubt = own.CommaDoubt
		}
	}
	if doubt.Line == 0 {
		return among & (spelling.DecimalPoint | spelling.DayFirst), nil
	}
	return 0, hinted(at(f.place(doubt.Line, column.Name), types.Errorf(types.BadFileFormat,
		"%q is ambiguous: it %s, and no other value tells which", doubt.Text, reason)),
		"set the option %s"+whereOptionsGo, hint)
}

// evidence returns the one style among rivals that is proven, or 0.
func (s *survey) evidence(own *spelling.Survey, among spelling.Style) spelling.Style {
	for _, proven := range []spelling.Style{own.Proven & among, s.proven & among} {
		if proven != 0 && proven != among {
			return proven
		}
	}
	return 0
}

func (f *textFile) place(line int, column string) string {
	return fmt.Sprintf("%s, line %d, column %s", f.path, line, column)
}

func (f *textFile) header() []string {
	if f.layout.Header == nil {
		return make([]string, f.layout.Width)
	}
	return f.layout.Header
}

func (f *textFile) columns() ([]fileColumn, []string, error) {
	s, err := f.survey()
	if err != nil {
		return nil, nil, err
	}
	header := f.header()
	columns := make([]fileColumn, len(header))
	var warnings []string
	for i, name := range columnNames(header) {
		own := &s.columns[i]
		columns[i] = surveyedColumn(name, header[i], own, s.evidence(own, spelling.AnyDecimal))
		if stray, t, ok := own.Stray(); ok {
			warnings = append(warnings, fmt.Sprintf("%s: the column is text because of %q; most of its values are of type %s",
				f.place(stray.Line, name), stray.Text, t))
		}
	}
	// A separator at the end of each row makes a column with no name and no values.
	for last := len(columns) - 1; last > 0 && header[last] == "" && columns[last].Type == types.Unknown; last-- {
		columns = slices.Delete(columns, last, last+1)
		if f.layout.Header == nil {
			break
		}
	}
	return columns, warnings, nil
}

func surveyedColumn(name, written string, values *spelling.Survey, style spelling.Style) fileColumn {
	column := catalog.Column{Name: name, Alias: alias(written, name), Type: values.Type(style)}
	return fileColumn{Column: column, guessed: true, tooLongForFloat: !values.FitsFloat(), empty: column.Type == types.Unknown}
}
