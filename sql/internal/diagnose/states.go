package diagnose

import "github.com/riffle/riffle/types"

// The SQLSTATEs that only parsing and binding report, with PostgreSQL's meanings.
const (
	InvalidRecursion       types.State = "42P19"
	DuplicateAlias         types.State = "42712"
	WrongObjectType        types.State = "42809"
	InvalidForeignKey      types.State = "42830"
	AmbiguousFunction      types.State = "42725"
	CannotCoerce           types.State = "42846"
	InvalidColumnReference types.State = "42P10"
	WindowingError         types.State = "42P20"
)
