// Package compile turns a template that package model has read into providers' ads or a
// gang, and puts the matchmaker's answer back into the template's names.
//
// Its functions fail as those of package model do, so callers run them under [model.Try].
package compile
