// Package answer tells the outcome for a gang in the names that its author knows,
// whether it was written in ClassAds or in TOSCA.
//
// A [matchmaker.Resolution] speaks of members and ads. A [Report] speaks of nodes,
// requirements, files and lines, and holds only text: it marshals to the JSON that
// "negotiator resolve" prints, and [Report.Dot] draws it.
//
// [OfGang] reports on a gang of ClassAds, and package tosca on a topology. [New]
// starts a report for any other language that compiles to a gang.
package answer
