// Package model reads TOSCA files: their YAML, their imports and archives, and their
// types with all that those inherit. It knows nothing of requests or gangs.
//
// A fault abandons the work in hand by a panic with an [*Error], which [Try] recovers.
// A fault in a definition is a warning while the file is read. It is kept on the type,
// the property or the requirement, and fails whatever uses that later.
package model
