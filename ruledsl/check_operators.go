package ruledsl

import (
	"errors"
	"go/token"
	gotypes "go/types"
	"slices"
	"strings"
)

// CheckOperators checks a package's operator declarations, and fills in what the checker sets
// on them. It needs no generated code of the package itself. Its error joins one *Error for each
// declaration that is wrong.
func CheckOperators(pkg *Package, importer Importer) error {
	declared := map[string]token.Position{}
	err := eachOperator(pkg, importer, func(s *scope, op *Operator) {
		declare(declared, op.Name, op.Pos)
		op.Package = pkg.Go
		s.checkFields(op)
	})
	if err != nil {
		return err
	}
	return eachOperator(pkg, importer, (*scope).checkClasses)
}

func eachOperator(pkg *Package, importer Importer, check func(*scope, *Operator)) error {
	var errs []error
	for _, file := range pkg.Files {
		if len(file.Operators) == 0 {
			continue
		}
		errs = append(errs, try(func() {
			s := newScope(pkg, file, importer)
			for _, op := range file.Operators {
				errs = append(errs, try(func() { check(s, op) }))
			}
		}))
	}
	return errors.Join(errs...)
}

func declare(declared map[string]token.Position, name string, pos token.Position) {
	if first, ok := declared[name]; ok {
		fail(pos, "%s is already declared at %s", name, first)
	}
	if !token.IsExported(name) {
		fail(pos, "the name %s must start with a capital letter", name)
	}
	declared[name] = pos
}

// GoName returns the name of the field in the operator's struct.
func (f *Field) GoName() string {
	if f.Name == "id" {
		return "ID"
	}
	return strings.ToUpper(f.Name[:1]) + f.Name[1:]
}

var (
	operatorMethods = []string{"Def", "Hash", "Equal", "Rewrite", "Use", "Describe"}
	fieldMethods    = operatorMethods[1:]
)

func (s *scope) checkFields(op *Operator) {
	input := "Rel"
	if op.Sort == ScalarSort {
		if s.pkg != s.core {
			fail(op.Pos, "only package operators declares scalars: register a function, and use Call")
		}
		input = "Scalar"
	}
	declared := map[string]token.Position{}
	for i, field := range op.Fields {
		declare(declared, field.GoName(), field.Pos)
		if slices.Contains(operatorMethods, field.GoName()) {
			fail(field.Pos, "a field cannot be named %s: every operator has a method %s", field.Name, field.GoName())
		}
		field.Input = field.TypeName.String() == input && !field.TypeName.Pointer
		if field.Variadic && (!field.Input || i != len(op.Fields)-1) {
			fail(field.Pos, "only the last field can be variadic, and its type must be %s", input)
		}
		if !field.Input {
			s.checkFieldType(field)
		}
		if field.Default != nil {
			s.checkDefault(op, field)
		}
	}
}

func (s *scope) checkFieldType(field *Field) {
	field.Type = s.goType(field.TypeName)
	var missing []string
	for _, name := range fieldMethods {
		if method, _, _ := gotypes.LookupFieldOrMethod(field.Type, false, nil, name); method == nil {
			missing = append(missing, name)
		}
	}
	// A type with only some of the methods, such as Equal, may have them for its own reasons.
	field.Plain = len(missing) > 0
	if field.Plain && (!gotypes.Comparable(field.Type) || !slices.Contains(missing, "Rewrite")) {
		fail(field.TypeName.Pos, "%s must be a plain comparable type or implement operators.Field; it lacks %s",
			s.show(field.Type), strings.Join(missing, ", "))
	}
}

func (s *scope) checkClasses(op *Operator) {
	if op.List != nil {
		s.checkList(op)
	}
	op.Classes = nil
	for _, name := range op.Is {
		class := s.operator(name)
		if class.Sort != ClassSort || op.Sort == ClassSort || op.Sort == ScalarSort {
			fail(name.Pos, "only a logical or physical operator can belong to something, and only to a class")
		}
		if class.List != nil {
			fail(name.Pos, "%s lists its members, so no operator can join it", name)
		}
		if !sameFields(op.Fields, class.Fields, len(class.Fields)) {
			fail(name.Pos, "%s must start with the fields of %s: %s", op.Name, class.Name, fieldNames(class))
		}
		if len(class.Fields) > 0 && slices.ContainsFunc(op.Fields[len(class.Fields):], func(f *Field) bool { return f.Input }) {
			fail(name.Pos, "%s has more inputs than %s", op.Name, class.Name)
		}
		op.Classes = append(op.Classes, class)
	}
}

// sameFields reports whether the first n fields of a and b have the same names and types.
func sameFields(a, b []*Field, n int) bool {
	return len(a) >= n && len(b) >= n && slices.EqualFunc(a[:n], b[:n], func(x, y *Field) bool {
		return x.Name == y.Name && x.Input == y.Input && x.Variadic == y.Variadic && (x.Input || gotypes.Identical(x.Type, y.Type))
	})
}
