package helmvalues

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumbline/plumbline/internal/field"
	"github.com/plumbline/plumbline/internal/problem"
)

// A SecretKey names one value of a Secret in the release's namespace.
type SecretKey struct {
	Name string `json:"name"`
	// Key, if empty in a credential to avoid, stands for every key.
	Key string `json:"key,omitempty"`
}

// checkTokens returns the credentials that the applier is to mount.
func (f *findings) checkTokens(root field.Field, needsAdmin bool, listed []SecretKey) (client, admin SecretKey) {
	token, auth := root.Get("placementApplier", "clientToken"), root.Get("gateway", "auth")
	key := token.Get("secretKey")
	if !key.Present() {
		key.Value = "token"
	}
	client = f.secretKey(token.Get("existingSecretName"), key)
	if client.Name != "" && client.Key == "" {
		f.refuse(ReasonBadSecret, key.Path, "the client token has no key", "name the key of the Secret that holds it")
	}
	admin = f.secretKey(auth.Get("adminTokenSecretName"), auth.Get("adminTokenSecretKey"))

	avoid := func(credential SecretKey, at problem.Path) {
		if client.Name != "" && client.Name == credential.Name && (credential.Key == "" || credential.Key == client.Key) {
			f.refuse(ReasonSharedCredential, token.Path, "the client token may be the credential at "+string(at), "give the applier a token of its own")
		}
	}
	avoid(admin, auth.Path.Key("adminTokenSecretName"))
	for _, entry := range root.Get("gateway", "extraEnv").Items() {
		// An admin token can also reach the gateway through its environment.
		if strings.Contains(entry.Get("name").String(), "ADMIN") {
			reference := entry.Get("valueFrom", "secretKeyRef")
			avoid(f.secretKey(reference.Get("name"), reference.Get("key")), reference.Path)
		}
	}
	for _, entry := range root.Get("placementApplier", "otherCredentials").Items() {
		avoid(f.secretKey(entry.Get("name"), entry.Get("key")), entry.Path)
	}
	for i, credential := range listed {
		at := problem.Path("options.credentials").Index(i)
		avoid(f.secretKey(field.Field{Value: credential.Name, Path: at.Key("name")}, field.Field{Value: credential.Key, Path: at.Key("key")}), at)
	}

	if !needsAdmin {
		return client, SecretKey{}
	}
	if admin.Name == "" || admin.Key == "" {
		f.refuse(ReasonNoAdminToken, auth.Path, "the applier is to write to a gateway that may authenticate, and has no admin token",
			"set adminTokenSecretName and adminTokenSecretKey, or turn placementApplier.apply off")
	}
	return client, admin
}

// secretKey trims and checks a reference, so that no two spellings can name one
// value. It quotes nothing, in case a token was pasted in place of its name.
func (f *findings) secretKey(name, key field.Field) SecretKey {
	reference := SecretKey{Name: f.secretName(name)}
	if reference.Name == "" {
		return SecretKey{}
	}
	if reference.Key = strings.TrimSpace(key.String()); reference.Key != "" && len(validation.IsConfigMapKey(reference.Key)) > 0 {
		f.refuse(ReasonBadSecret, key.Path, "this is not the key of a Secret", "use letters, digits, hyphens, underscores and dots")
	}
	return reference
}

func (f *findings) secretName(name field.Field) string {
	text := strings.TrimSpace(name.String())
	if text != "" && len(validation.IsDNS1123Subdomain(text)) > 0 {
		f.refuse(ReasonBadSecret, name.Path, "this is not the name of a Secret", "use lower-case letters, digits, hyphens and dots")
	}
	return text
}
