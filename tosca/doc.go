// Package tosca compiles TOSCA templates to ClassAds, and tells the results in
// the template's own names. It reads Simple Profile in YAML 1.0 to 1.3 and TOSCA
// 2.0, as far as they bear on matching. It has no matcher of its own.
//
// A node is a Shared resource. Its ad lists its types and their ancestors, has an
// attribute for each property, and holds the provider's own conditions as its
// Requirements. [Template.Providers] gives such ads for an inventory.
//
// A relationship is a request, whose Requirements has a conjunct for each type
// and filter clause. [Template.Compile] gathers the requests into a gang: an
// optional requirement is an Optional part, and the templates that could
// substitute for a node are a OneOf. The template's own nodes are resources that
// the gang brings, and a selected node is a request that others read as Gang.node.
//
// [Topology.Report] turns the matchmaker's answer back into nodes, requirements,
// files and lines.
//
// [Load] reads a template from a folder. A [Loader] also reads CSARs, and imports by URL
// or by profile from folders that it is given.
package tosca
