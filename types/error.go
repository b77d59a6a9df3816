package types

import "fmt"

// State is a five-character SQLSTATE, with PostgreSQL's meaning.
type State string

// The states that Riffle reports.
const (
	FeatureNotSupported  State = "0A000"
	CardinalityViolation State = "21000"
	StringTooLong        State = "22001"
	NullNotAllowed       State = "22002"
	NumericOutOfRange    State = "22003"
	InvalidDatetime      State = "22007"
	DatetimeOverflow     State = "22008"
	DivisionByZero       State = "22012"
	InvalidParameter     State = "22023"
	InvalidText          State = "22P02"
	BadFileFormat        State = "22P04"
	NotNullViolation     State = "23502"
	ForeignKeyViolation  State = "23503"
	UniqueViolation      State = "23505"
	DependentObjects     State = "2BP01"
	ExternalRoutine      State = "38000"
	NotPermitted         State = "42501"
	SyntaxError          State = "42601"
	DuplicateColumn      State = "42701"
	AmbiguousColumn      State = "42702"
	UndefinedColumn      State = "42703"
	UndefinedObject      State = "42704"
	GroupingError        State = "42803"
	DatatypeMismatch     State = "42804"
	UndefinedFunction    State = "42883"
	UndefinedTable       State = "42P01"
	DuplicateTable       State = "42P07"
	InvalidDefinition    State = "42P16"
	DiskFull             State = "53100"
	OutOfMemory          State = "53200"
	LimitExceeded        State = "54000"
	ObjectNotReady       State = "55000"
	QueryCanceled        State = "57014"
	IOError              State = "58030"
	InternalError        State = "XX000"
)

// Error is a failure that a statement or its data caused.
type Error struct {
	State   State
	Message string
	// Hint says what to try instead. It may be empty.
	Hint string
	// Line and Column count from 1 and place the error in the SQL text. They are 0 when it has no place.
	Line, Column int
	// Excerpt is that line of the text, and below it a caret under the column.
	Excerpt string
	// Cause is the error behind this one, if any.
	Cause error
}

// Errorf returns an Error with a formatted message.
func Errorf(state State, format string, args ...any) *Error {
	return &Error{State: state, Message: fmt.Sprintf(format, args...)}
}

// Error returns the message, followed by the place and the hint where there are any.
func (e *Error) Error() string {
	text := e.Message
	if e.Line > 0 {
		text += fmt.Sprintf(" (line %d, column %d)", e.Line, e.Column)
	}
	if e.Excerpt != "" {
		text += "\n" + e.Excerpt
	}
	if e.Hint != "" {
		text += "\nhint: " + e.Hint
	}
	return text
}

// SQLState returns the state as a string, under the name that PostgreSQL's drivers give it.
func (e *Error) SQLState() string { return string(e.State) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }
