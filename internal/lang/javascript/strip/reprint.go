package strip

import (
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// reprint takes two passes, since esbuild keeps some line breaks and comments unless it is minifying.
func reprint(request Request) Result {
	options := api.TransformOptions{
		Sourcefile: request.Name, Loader: api.LoaderJSX, Sourcemap: api.SourceMapInline, SourcesContent: api.SourcesContentExclude,
		MinifyWhitespace: true, LegalComments: api.LegalCommentsNone, Charset: api.CharsetUTF8, IgnoreAnnotations: true,
		Supported: map[string]bool{"template-literal": false, "decorators": false}, // so that no literal spans lines, and a class is one statement
	}
	if path.Ext(request.Name) == ".tsx" {
		options.Loader = api.LoaderTSX
	} else if IsTypeScript(request.Name) {
		options.Loader, options.TsconfigRaw = api.LoaderTS, `{"compilerOptions": {"experimentalDecorators": true}}`
	}
	// A map of the source's own would have lines be those of some other file.
	minified := convert(strings.ReplaceAll(request.Source, "# sourceMappingURL=", "# sourceMappingURL:"), options)
	if minified.Fault != nil {
		return minified
	}
	options.Loader, options.Sourcemap, options.MinifyWhitespace = api.LoaderJS, api.SourceMapExternal, false
	return convert(minified.Code, options)
}
