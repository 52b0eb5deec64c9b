package cli

import (
	"context"
	"fmt"

	"proofmark/internal/lang/languages"
	"proofmark/internal/sandbox"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

func toolchainParts(toolchains []service.Toolchain) (parts []part) {
	for _, each := range toolchains {
		p := part{Name: each.Name, Works: true, Detail: each.Detail + " at " + each.Path}
		if each.IsBroken() {
			users := map[bool]string{true: "Go", false: "JavaScript or TypeScript"}[each.Name == service.PartGo]
			p = part{Name: each.Name, Detail: each.Detail, Cure: each.Cure + ", if you check " + users}
		}
		parts = append(parts, p)
	}
	return parts
}

// trialWithoutPython returns a small check in a language that this machine has, or nil.
func trialWithoutPython(toolchains []service.Toolchain) *verify.Submitted {
	const inGo, inTypeScript = "package trial\n\nfunc Negate(flag bool) bool { return !flag }\n", "export const negate = (flag: boolean) => !flag;\n"
	switch {
	case service.Works(toolchains, service.PartGo):
		return &verify.Submitted{Code: inGo, Spec: inGo, CodeName: "candidate.go", SpecName: "spec.go"}
	case service.Works(toolchains, service.PartNode) && service.Works(toolchains, service.PartTypeScript):
		return &verify.Submitted{Code: inTypeScript, Spec: inTypeScript, CodeName: "candidate.ts", SpecName: "spec.ts"}
	default:
		return nil
	}
}

func trialOf(ctx context.Context, texts *verify.Submitted, root string, box *sandbox.Sandbox) (string, error) {
	result, err := verify.Check(ctx, verify.Request{Submitted: texts, Root: root, Sandbox: box, Settings: verify.DefaultSettings()})
	if err != nil {
		return "", err
	}
	if !result.Accepted {
		return "", fmt.Errorf("%s in the %s sandbox: %s", result.Status, box.Name(), result.Claims[0].Reason)
	}
	return "ran in the " + box.Name() + " sandbox, in " + languages.Of(texts.CodeName).Title, nil
}
