package server

// NewWithStore lets a test put a faulty store under a server.
var NewWithStore = newServer
