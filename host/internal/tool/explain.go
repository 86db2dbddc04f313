package tool

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// maxProblems bounds how many faults of one call are reported.
const maxProblems = 8

// explain words the validator's error, a line for each fault. Its own text quotes values, which may be huge or secret.
func explain(invalid *jsonschema.ValidationError, arguments any) error {
	found := faults(nil, invalid)
	// The validator walks an object in random order.
	slices.SortStableFunc(found, func(a, b *jsonschema.ValidationError) int {
		return slices.CompareFunc(a.InstanceLocation, b.InstanceLocation, compareSteps)
	})
	var lines []string
	for _, fault := range found[:min(len(found), maxProblems)] {
		line := fmt.Sprintf("%.400s", describe(fault))
		if path := pathTo(arguments, fault.InstanceLocation); path != "" {
			line = fmt.Sprintf("argument %.128q: %s", path, line)
		}
		lines = append(lines, line)
	}
	return errors.New(strings.Join(slices.Compact(lines), "\n"))
}

// faults appends the errors under e that each say one thing to mend.
func faults(found []*jsonschema.ValidationError, e *jsonschema.ValidationError) []*jsonschema.ValidationError {
	switch e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			found = faults(found, cause)
		}
		return found
	case *kind.AnyOf, *kind.OneOf:
		if meant := intendedAlternative(e); meant != nil {
			return append(found, meant...)
		}
	}
	return append(found, e)
}

// intendedAlternative returns the faults of the one alternative that has the value's type, as in "a small integer or null".
// If none has it, that is the fault. If several do, it returns nil.
func intendedAlternative(e *jsonschema.ValidationError) []*jsonschema.ValidationError {
	var candidates [][]*jsonschema.ValidationError
	var anyType kind.Type
	for _, alternative := range e.Causes {
		found := faults(nil, alternative)
		mismatch, isType := found[0].ErrorKind.(*kind.Type)
		if isType && slices.Equal(found[0].InstanceLocation, e.InstanceLocation) {
			anyType.Got, anyType.Want = mismatch.Got, append(anyType.Want, mismatch.Want...)
		} else {
			candidates = append(candidates, found)
		}
	}
	switch {
	case len(candidates) == 1:
		return candidates[0]
	case len(candidates) == 0 && anyType.Want != nil:
		slices.Sort(anyType.Want)
		anyType.Want = slices.Compact(anyType.Want)
		return []*jsonschema.ValidationError{{InstanceLocation: e.InstanceLocation, ErrorKind: &anyType}}
	}
	return nil
}

func describe(fault *jsonschema.ValidationError) string {
	switch k := fault.ErrorKind.(type) {
	case *kind.Type:
		return fmt.Sprintf("has type %q, but must be %s", k.Got, asJSON(k.Want, " or "))
	case *kind.Enum:
		return "must be one of " + asJSON(k.Want, ", ")
	case *kind.Const:
		return "must be " + string(mcpwire.Encode(k.Want))
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("contains %d characters, fewer than %d", k.Got, k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("contains %d characters, more than %d", k.Got, k.Want)
	case *kind.Pattern:
		return fmt.Sprintf("does not match regular expression %q", k.Want)
	case *kind.MinItems:
		return fmt.Sprintf("has %d items, fewer than %d", k.Got, k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("has %d items, more than the limit of %d", k.Got, k.Want)
	case *kind.AdditionalItems:
		return fmt.Sprintf("has %d items too many", k.Count)
	case *kind.UniqueItems:
		return fmt.Sprintf("items %d and %d are equal, but all must differ", k.Duplicates[0], k.Duplicates[1])
	case *kind.MinProperties:
		return fmt.Sprintf("has %d members, fewer than %d", k.Got, k.Want)
	case *kind.MaxProperties:
		return fmt.Sprintf("has %d members, more than the limit of %d", k.Got, k.Want)
	case *kind.Required:
		return "missing required argument " + asJSON(k.Missing, ", ")
	case *kind.Dependency:
		return fmt.Sprintf("%q also needs %s", k.Prop, asJSON(k.Missing, ", "))
	case *kind.DependentRequired:
		return fmt.Sprintf("%q also needs %s", k.Prop, asJSON(k.Missing, ", "))
	case *kind.AdditionalProperties:
		return fmt.Sprintf("unknown argument %.60q", slices.Min(k.Properties))
	case *kind.PropertyNames:
		return fmt.Sprintf("the name %.60q is not allowed", k.Property)
	case *kind.FalseSchema:
		return "is not allowed"
	case *kind.OneOf:
		if k.Subschemas != nil {
			return "fits several of the forms that the schema allows, but must fit just one"
		}
	}
	return "fits none of the forms that the schema allows"
}

// pathTo writes a location in the arguments as commands[2].tool_name.
func pathTo(value any, steps []string) string {
	var path strings.Builder
	for _, step := range steps {
		switch parent := value.(type) {
		case []any:
			index, _ := strconv.Atoi(step)
			value = parent[index]
			path.WriteString("[" + step + "]")
		case map[string]any:
			value = parent[step]
			path.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// compareSteps puts shorter steps first, so that item 2 comes before item 10.
func compareSteps(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

func asJSON[T any](values []T, separator string) string {
	var texts []string
	for _, v := range values {
		texts = append(texts, string(mcpwire.Encode(v)))
	}
	return strings.Join(texts, separator)
}

func decimal(n *big.Rat) string {
	f, _ := n.Float64()
	return strconv.FormatFloat(f, 'f', -1, 64)
}
