// Package scope evaluates ClassAds in pairs.
//
// A [Pair] has a left ad, which in a match is the request, and a right ad, the
// resource. Each is placed in a record of its own, inside a common one:
//
//	[ symmetricMatch   = RIGHT.requirements && LEFT.requirements;
//	  leftMatchesRight = RIGHT.requirements;  leftRankValue  = LEFT.rank;
//	  rightMatchesLeft = LEFT.requirements;   rightRankValue = RIGHT.rank;
//	  LEFT = <the left ad>;  RIGHT = <the right ad>;
//	  lCtx = [ other = .RIGHT; target = .RIGHT; my = .LEFT;  ad = .LEFT  ];
//	  rCtx = [ other = .LEFT;  target = .LEFT;  my = .RIGHT; ad = .RIGHT ] ]
//
// The left ad's parent is lCtx and the right ad's is rCtx.
//
// # How a name is found
//
// A name is sought in the record where it is written, and then in that record's
// parents. So other is no keyword: it is an attribute of the parent, and an ad
// that defines other hides it from itself. Every record also answers to my and
// self, parent, root and toplevel, and CurrentTime, unless it defines them.
//
// An unqualified name that is still not found is sought in the other ad. That
// happens only for names written directly in one of the two ads, not in a nested
// record, and never for a qualified name such as my.Cpus.
//
// # Where it is evaluated
//
// An attribute is evaluated in the record that defines it, whoever asked. Take
//
//	job:     [ AccountingGroup = "physics.ada"; AG = split(AccountingGroup, ".")[0] ]
//	machine: [ AccountingGroup = "chemistry.bo"; Requirements = other.AG == "physics" ]
//
// The machine's Requirements reads other.AG, which leads into the job. From
// there on my is the job and other is the machine, so AccountingGroup is the
// job's, and the Requirements holds. Pasting the text of AG into the machine's
// expression would read the machine's AccountingGroup, and turn the job away.
// The machine's is used only if the job has none.
package scope
