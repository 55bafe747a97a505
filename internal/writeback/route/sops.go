package route

import (
	"regexp"

	"github.com/plumbline/plumbline/internal/splice"
	"github.com/plumbline/plumbline/internal/writeback/object"
)

// sopsMetadata matches what SOPS adds to an env, INI, JSON, YAML or binary file.
var sopsMetadata = regexp.MustCompile(`(?m)^(sops_(mac|version)=|\[sops\]|sops:\s*$)|"sops"\s*:\s*\{`)

func isSealed(document *splice.Node) bool {
	return document.Get("sops") != nil && document.Get("sops").Kind == splice.Map
}

func isEncrypted(content map[string]any) bool { return object.Map(content, "sops") != nil }
