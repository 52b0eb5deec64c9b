package lang

// ShiftingZone has daylight saving, so some of its days are not 24 hours long.
const ShiftingZone = "America/New_York"

// Traveller is a Program that can run as it would on a machine in another time zone than the sandbox's UTC.
type Traveller interface {
	// ReadsLocalTime reports whether that could matter to a function.
	ReadsLocalTime(function string) bool
	// Abroad returns the program there, and the variable of the environment that makes it so, as NAME=value.
	Abroad() (Program, string)
}
