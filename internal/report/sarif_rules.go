package report

// The rules are ours and fixed, so a report cannot add to them or reword them.
var (
	ruleFailed = newRule("failed", "error", "The code breaks its spec",
		"A claim of the spec does not hold. For behaviour, the message has a call that was confirmed on the real interpreter.",
		"Run the call in the message. Mend the code, or the spec if the code does what is meant.")
	ruleUnresolved = newRule("unresolved", "error", "A claim could not be decided",
		"The claim was tried and could not be decided, or the spec is at fault or weaker than is required.",
		"The message says why, and what would settle it.")
	ruleNotRun = newRule("not-run", "error", "A claim was not checked",
		"The claim was not attempted, so nothing is known of it.",
		"The message says why. proofmark doctor shows what works on the machine.")
	ruleShort = newRule("short-of-requirement", "error", "The evidence is weaker than is required",
		"Nothing failed, but the evidence does not reach the level that the run requires.",
		"Strengthen the evidence, or lower the level with --require.")
	ruleNotReproduced = newRule("not-reproduced", "error", "A replay does not give the recorded result",
		"The stored sources were judged again with the stored settings, and the statuses are not those of the record.",
		"The message says what differs. If the environment does not explain it, do not trust the record.")
	ruleSurvivor = newRule("survivor", "note", "The spec lets a planted bug through",
		"A bug was planted here that changes what the function does, and the spec still accepted it.",
		"To catch it, "+survivorCure+".")

	gateRules = []sarifRule{
		newRule("syntax", "error", "A file does not compile",
			"The project's interpreter cannot compile the file.",
			"Mend it or, if it is not meant to run, list it under exclude in the settings."),
		newRule("security", "error", "A security rule of ruff's is broken",
			"One of ruff's S rules, which the project's settings do not turn off, applies to the line.",
			"The message names the rule, which ruff rule CODE explains. Mend the line, or mark it with noqa."),
		newRule("imports", "error", "An import resolves to nothing",
			"The module is not in the project, the standard library, the installed packages or the declared dependencies.",
			"Mend the name. Before installing a package of that name, make sure that it is the one that is meant."),
		newRule("vulnerabilities", "error", "A pinned dependency has a known vulnerability",
			"OSV lists an advisory for the version that is pinned.",
			"The message names the advisories. Pin a version that is not affected."),
		newRule("invariants", "error", "A tool breaks a global invariant",
			"The file imports a module that is not allowed, or has I/O, dynamic code, introspection or global state.",
			"The message gives each line and its rule. Mend those lines."),
	}

	sarifRules = append([]sarifRule{ruleFailed, ruleUnresolved, ruleNotRun, ruleShort, ruleNotReproduced, ruleSurvivor}, gateRules...)
)

func newRule(id, level, short, full, help string) sarifRule {
	rule := sarifRule{ID: program + "/" + id, Short: sarifText{short}, Full: sarifText{full}, Help: sarifText{help}}
	rule.Defaults.Level = level
	return rule
}
