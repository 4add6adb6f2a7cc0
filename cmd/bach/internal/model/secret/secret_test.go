package secret

import (
	"fmt"
	"strings"
	"testing"
)

func TestKeysAreMasked(t *testing.T) {
	fake := strings.Repeat("Ab1", 12)
	for _, secret := range []string{
		"sk-proj-" + fake, "sk_live_" + fake, "ghp_" + fake, "github_pat_" + fake, "glpat-" + fake, "xoxb-" + fake, "AIza" + fake,
		"npm_" + fake, "hf_" + fake, "AKIA" + strings.Repeat("AB12", 4), "eyJ" + fake + "." + fake + "." + fake, "Bearer " + fake,
		"postgres://app:" + fake + "@db/x", `"api_key": "` + fake + `"`, "AWS_SECRET_ACCESS_KEY=" + fake,
		"-----BEGIN OPENSSH PRIVATE KEY-----\n" + fake + "\n-----END OPENSSH PRIVATE KEY-----",
	} {
		if got := Mask("use " + secret + " now"); strings.Contains(strings.ToUpper(got), "AB1") || !strings.HasSuffix(got, " now") {
			t.Errorf("Mask(%q) = %q", secret, got)
		}
	}
}

// Each form has its secret between « and ».
func TestOnlyTheValueIsMasked(t *testing.T) {
	for _, form := range []string{
		"**Password:** «Vq7mLx29TrbK»", "**Password**: «Vq7mLx29TrbK»", "api_key: `«zt48Hn3WpQe61Ds»`", "DB_PASS=«swordfish»", "SECRET_KEY_BASE=«a3f9c2d1e8b7»",
		"psql --password «swordfish» -h db", "--password=«swordfish»", "password：«Vq7mLx29»", "password=«hunter2x»", "PGPASSWORD=«orchard» psql", "MYSQL_PWD='«two words»' mysql",
		"mysql -u root -p«SECRET» shop", "mysqldump -p'«S3 cret»'", "curl -s -u name:«SECRET» https://x.test", `curl --user "name:«SE CRET»" x`,
		`{"password": "«orchard»"}`, `{\"clientSecret\": \"«zt48Hn3WpQe61Ds»\"}`, "export GITHUB_TOKEN=«abcdefghij»", "the password is «Vq7mLx29TrbK».",
		"sshpass -p «orchard» ssh x", "redis-cli -a «orchard» ping", "--api-key «zt48Hn3WpQe61Ds»", "X-Api-Key: «zt48Hn3WpQe61Ds»", "token = «zt48Hn3WpQe61Ds»",
		"spring.datasource.password=«Vq7m.Lx29»", "İ PASSWORD=«p@ss!word»", "Authorization: Basic «dXNlcjpwYXNz»",
		"API key: «Vq7mLx29TrbK»", "**Secret access key:** `«zt48Hn3WpQe61Ds»`", "STRIPE_KEY=«zt48Hn3WpQe61Ds»", "DB_PASSWORD_STAGING=«orchard»", "DB_PW=«orchard»",
		"PASS=«Vq7mLx29TrbK»", "CACHE_PASSWORD=«orchard»", "the password for staging is «Vq7mLx29TrbK»", "--pass «orchard»", "pass: «Vq7mLx29TrbK»", "DB_PASSWORD='«$uperS3cret99»'", "DB_PASS=«Summer(2024)x»", "DB_PASS=«Vq7m,Lx29TrbK» make",
		"postgres://app:«p@ssVq7m»@db/x", "mysql -u root \\\n  -p«SECRET» shop", "curl.exe -u name:«SECRET» x", "CREATE USER a WITH PASSWORD '«orchard»';",
		"IDENTIFIED BY '«orchard»';", `password: str = "«orchard»"`, "<password>«Vq7mLx29TrbK»</password>", "${DB_PASSWORD:-«orchard»}", "my password is: «Vq7mLx29TrbK»",
		"__Password:__ «Vq7mLx29TrbK»", "password:\u00a0«Vq7mLx29TrbK»", "密码：«Vq7mLx29TrbK»", "пароль: «Vq7mLx29TrbK»", "| Password | «Vq7mLx29TrbK» |",
		"aws configure set aws_secret_access_key «zt48Hn3WpQe61Ds»", "?access_token=«Vq7mLx29TrbK»&a=1", "«-----BEGIN PRIVATE KEY-----\nMIIEvQ3zt48Hn3WpQe61Ds» and so on",
		"Password:\n«Vq7mLx29TrbK»\nthanks", "**API key:**\r\n\r\n  `«zt48Hn3WpQe61Ds»`", "the token is:\n```text\n«zt48Hn3WpQe61Ds»\n```",
		`sql.Open("mysql", "app:«orchard»@tcp(db:3306)/shop")`, "DSN=app:«p@ss:1»@unix(/run/db.sock)/shop", "mysql://app:«orchard»@tcp(db)/shop",
	} {
		before, rest, _ := strings.Cut(form, "«")
		value, after, _ := strings.Cut(rest, "»")
		if got, want := Mask(before+value+after), before+Masked+after; got != want || Mask(got) != got {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"commit 2c26b46b68ffc68ff99b453c1d30413413422d70", "123e4567-e89b-12d3-a456-426614174000",
		"token = nextToken()", "max_tokens: 100000000", "the task-list-is-not-a-secret-at-all", "http://localhost:8080/a@b",
		"sk-orchard-billing-cleanup-v2", "bearer authentication/authorization", "token = base64urlDecode(raw)", "token = base64Token", "privateKey: Uint8Array",
		"--- PASS: TestAdd2Numbers (0.00s)", "password: string", "password = request.form.password", "PGPASSWORD=$DB_PASSWORD psql", "PWD=/home/dev",
		"mysql -u root -p shop", "mkdir -pv a", "git push -u origin a:b", "docker login --password-stdin", "the --password flag", "Password: required",
		"connect(password=password)", "the password is wrong", "if password == other2thing", "primary_key: user_id_2024", `secret = os.environ["KEY_2"]`,
		"glpat-is-the-prefix-of-gitlab-tokens", "API_KEY=<your key>", "token: process.env.TOKEN_V2", "PASSWORD_FILE=/run/secrets/db1",
		`Remove the "-----BEGIN PRIVATE KEY-----" check, and keep the migrations`, `grep -rn "password=" src/ && echo "done"`, "docker run mongo -p 27017:27017",
		"find /var/lib/mysql -name x -print", "sshpass -e ssh -p 2222 host", "Use --api-key instead of it", "the --token argument", "connect(password=pwd)",
		"password: String!", "token: ERC20Token", "the token is base64-encoded", "MAX_TOKEN=100000", "GOOGLE_APPLICATION_CREDENTIALS=service-account.json",
		"PRIVATE_KEY=./keys/dev.pem", "the token 86025ed1 added", "Vec<Token>from_utf8(x)", "SORT_KEY=created_at", "src/password:42:13 error",
		"password:\n  valueFrom:\n    name: db1", "Enter password:\nERROR 1045", "if not token:\n    raise_http401()", "DB_PASSWORD=\nDB_HOST=db1x9k2m7", "password:\nsha256sums",
		`fmt.Sprintf("%s:%s@tcp(%s)/db")`, "root@tcp(db:3306)/shop", "app:${DB_PASS}@tcp(db)/shop", "mysql://root@tcp(db)/shop",
	} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add("**Password:** Vq7mLx29TrbK, curl -u a:b, --token 'x")
	f.Fuzz(func(t *testing.T, text string) {
		got := Mask(text)
		if got != text && !strings.Contains(got, Masked) {
			t.Errorf("Mask(%q) = %q", text, got)
		}
		if again := Mask(got); again != got {
			t.Errorf("Mask(%q) = %q, and then %q", text, got, again)
		}
		if got == Masked && strings.Contains(text, " ") && maskWithin(text, 100) != Masked {
			t.Errorf("Mask(%q) ran out of passes", text)
		}
	})
}

func TestATextThatOutlastsThePassesIsMaskedWhole(t *testing.T) {
	const text = "use DB_PASS=orchard now"
	for passes, want := range map[int]string{1: Masked, 2: "use DB_PASS=[masked] now"} {
		if got := maskWithin(text, passes); got != want {
			t.Errorf("in %d passes: got %q, want %q", passes, got, want)
		}
	}
}

// Each unit, repeated, makes a rule start again inside what it has just read. If time is linear,
// both sizes have the same throughput.
func BenchmarkRepeats(b *testing.B) {
	for _, unit := range []string{
		"a", "key", "token:1", "password=$", "key|\n", "key,", "://a:", "curl ", "mysql ", "eyJ-", "sudo -S ", ".login(",
	} {
		for _, size := range []int{16 << 10, 128 << 10} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Mask(text)
				}
			})
		}
	}
}

func TestALongWordOfAnotherScriptIsNoKey(t *testing.T) {
	for _, text := range []string{"token существует", "пароль существует"} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}
