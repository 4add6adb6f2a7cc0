package secret

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// InFile reports whether a file seems to hold a secret. Without its zero bytes, UTF-16 reads as ASCII does.
func InFile(data []byte) bool {
	text := strings.ReplaceAll(string(data), "\x00", "")
	return maskSpans(text, find(text)) != text
}

// credentialFiles are patterns for the ends of paths, in lower case.
const credentialFiles = `
	.env .env.* *.env .envrc .dev.vars .pgpass pgpass.conf .netrc _netrc .npmrc .pypirc .yarnrc.yml .htpasswd
	htpasswd .my.cnf .mylogin.cnf .s3cfg .boto .git-credentials .vault-token .vault_pass* vault-pass* .dockercfg
	.docker/config.json .kube/config kubeconfig kubeconfig.* *.kubeconfig .terraformrc *.tfvars *.tfvars.json
	*.tfstate *.tfstate.* *.key *.pem *.p8 *.p12 *.pfx *.pkcs12 *.jks *.keystore *.ppk *.kdbx *.keytab *.ovpn *.gpg
	*.publishsettings *.mobileprovision key.properties keystore.properties id_rsa* id_dsa* id_ecdsa* id_ed25519*
	ssh_host_*_key .ssh/* .gnupg/* .aws/config credentials .credentials credentials.* .credentials.*
	*[\-_.]credentials.json auth.json token.json secrets secret secrets.* secret.* .secrets .secrets.* *.secret
	*.secrets client_secret* service[\-_]account*.json serviceaccount*.json *adminsdk*.json wp-config.php
	local.settings.json rclone.conf gh/hosts.yml age/keys.txt run/secrets/* etc/shadow`

// harmless are the last parts of names that are models of such files, their public halves, or code.
const harmless wordSet = `example sample template tmpl tpl dist default defaults pub md rst enc c cc cpp cs
	go h java js jsx kt mjs py rb rs swift ts tsx html css`

// InName reports whether a file's name says that it holds credentials.
func InName(name string) bool {
	name = strings.ToLower(strings.TrimSpace(name))
	parts := strings.Split(name, "/")
	words := strings.FieldsFunc(parts[len(parts)-1], func(r rune) bool { return r == '.' })
	if len(words) > 1 && harmless.has(words[len(words)-1]) ||
		slices.ContainsFunc(words, wordSet("example sample template").has) {
		return false
	}
	return slices.ContainsFunc(filePatterns(), func(p filePattern) bool {
		if !strings.Contains(name, p.literal) {
			return false
		}
		end := parts[max(0, len(parts)-1-strings.Count(p.glob, "/")):]
		matched, _ := path.Match(p.glob, strings.Join(end, "/")) // the patterns are constant
		return matched
	})
}

// A filePattern is one of credentialFiles, with a text that every match has. Most names are ruled out by that alone.
type filePattern struct{ glob, literal string }

var filePatterns = sync.OnceValue(func() (all []filePattern) {
	for glob := range strings.FieldsSeq(credentialFiles) {
		literal := strings.Trim(glob[strings.Index(glob, "]")+1:], "*")
		literal, _, _ = strings.Cut(literal, "*")
		all = append(all, filePattern{glob, literal})
	}
	return all
})
