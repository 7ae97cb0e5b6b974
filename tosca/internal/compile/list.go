package compile

import (
	"cmp"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// lists reads arguments that must be lists whose items are known before matching.
func (v *env) lists(at *model.Element, args []*model.Element) [][]*classad.Expr {
	lists := make([][]*classad.Expr, len(args))
	for i, arg := range args {
		value, _ := Constant(v.operand(arg).natural().expr)
		items, ok := value.AsList()
		if !ok {
			arg.FailUnknown("%s needs lists that are known before matching; to test a provider's list, use $has_any_entry or $has_all_entries",
				at.Fields[0].Key)
		}
		for _, item := range items {
			lists[i] = append(lists[i], classad.Literal(item))
		}
	}
	return lists
}

func listOf(items []*classad.Expr, s *model.Schema) operand {
	return operand{expr: classad.ListExpr(items...), schema: s}
}

func (v *env) union(at *model.Element, args []*model.Element) operand {
	seen := map[string]bool{}
	items := slices.DeleteFunc(slices.Concat(v.lists(at, args)...), func(item *classad.Expr) (again bool) {
		again, seen[item.String()] = seen[item.String()], true
		return again
	})
	return listOf(items, cmp.Or(v.operand(args[0]).schema, model.ListSchema))
}

// intersection keeps those items of a list that is known before matching which all the lists have.
func (v *env) intersection(at *model.Element, args []*model.Element) operand {
	lists := make([]operand, len(args))
	var s *model.Schema
	for i, arg := range args {
		lists[i] = v.operand(arg)
		s = cmp.Or(s, lists[i].schema)
	}
	var known []operand
	var found bool
	var areLists []*classad.Expr
	for i := range lists {
		lists[i] = lists[i].as(s, v.reading)
		areLists = append(areLists, classad.Call("isList", lists[i].expr))
		if !found {
			known, found = lists[i].items()
		}
	}
	if !found {
		at.FailUnknown("%s needs one list that is known before matching; to test two providers' lists, use $has_any_entry", at.Fields[0].Key)
	}
	// ClassAds cannot filter a list, so it is written out and read back. All of its text is the template's own values, quoted.
	text, seen := []*classad.Expr{str("")}, map[string]bool{}
	for _, item := range known {
		if written := item.expr.String(); !seen[written] {
			seen[written] = true
			var tests []*classad.Expr
			for _, list := range lists {
				tests = append(tests, v.hasEntry(list, item))
			}
			text = append(text, fold(classad.Conditional(allOf(tests...), str(","+written), str("")), at))
		}
	}
	list := classad.Call("eval", classad.Call("strcat", str("{"), classad.Call("substr", classad.Call("strcat", text...), num(1)), str("}")))
	return operand{expr: classad.Conditional(allOf(areLists...), list, undefined), schema: cmp.Or(s, model.ListSchema)}
}
