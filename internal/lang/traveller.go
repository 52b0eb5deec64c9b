package lang

// Traveller is a Program that can run as it would on a machine in another time zone than the sandbox's UTC.
type Traveller interface {
	// ReadsLocalTime reports whether that could matter to a function.
	ReadsLocalTime(function string) bool
	// Abroad returns the program there, and the variable of the environment that makes it so, as NAME=value.
	Abroad() (Program, string)
}
