// Package adfile reads and writes files of ClassAds, in every format that
// HTCondor's tools print: the long form, new style, JSON, JSON Lines and XML.
//
// A [Reader] tells the format from the content, and gives each ad with the place
// where it was found. It never skips an ad: the first fault ends the reading, with
// a [classad.SyntaxError]. What a [Writer] writes reads back with the same meaning.
// Neither holds more than a few ads at a time.
package adfile
