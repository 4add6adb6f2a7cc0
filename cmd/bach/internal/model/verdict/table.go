package verdict

// summaryRows are the lines with which tools summarise a run. The first pattern that matches a whole line
// says what it means. In a pattern, * is any text, # a number above 0 and % any number. A line is matched
// without colour, rules, a task runner's prefix or repeated spaces.
//
// testdata has the real output that the rows were taken from.
var summaryRows = []row{
	// Go
	{"go test", noTests, []string{
		"ok * [no tests to run]", "? * [no test files]", "testing: warning: no tests to run",
	}},
	{"go test", testsPassed, []string{"ok * %.%s", "ok * %.%s coverage: *", "ok * (cached)*"}},
	{"go test", failed, []string{"FAIL", "FAIL *", "--- FAIL: *", "panic: *"}},
	{"go build, go vet, staticcheck", failed, []string{
		"*.go:%:%: *", "*.go:%: * (*)", "pattern *: *", "no Go files in *", "go: cannot find main module*",
	}},
	{"gotestsum", failed, []string{"DONE % test*, # failure*", "DONE % test*, # error*"}},
	{"gotestsum", noTests, []string{"DONE 0 tests*"}},
	{"gotestsum", testsPassed, []string{"DONE # test*"}},
	{"go test -json", failed, []string{`{*"Action":"fail"*`}},
	{"go test -json", testsPassed, []string{`{*"Action":"pass"*"Test":*`}},
	{"go test -json", noTests, []string{`{*[no test files]*`, `{*[no tests to run]*`}},
	{"golangci-lint", failed, []string{"# issues:", "Error: can't load config*", "level=error *"}},
	{"golangci-lint", clean, []string{"0 issues."}},

	// JavaScript
	{"jest", failed, []string{"Tests: # failed*", "Test Suites: # failed*", "Jest: * threshold * not met*"}},
	{"jest", testsPassed, []string{"Tests: *# passed*"}},
	{"jest", noTests, []string{"No tests found*", "Tests: # skipped, # total", "Tests: 0 total"}},
	{"vitest", failed, []string{"Tests # failed*", "Test Files # failed*", "Errors # error*"}},
	{"vitest", testsPassed, []string{"Tests # passed*"}},
	{"vitest", noTests, []string{"No test files found*", "Tests # skipped (#)", "Tests no tests"}},
	{"bun test", failed, []string{"# fail", "# error", "# errors", "(fail) *", "# tests failed:"}},
	{"bun test", noTests, []string{
		"0 pass", "*matched 0 tests*", "*did not match any test files*", "error: 0 test files matching*",
	}},
	{"bun test", clean, []string{"0 fail"}},
	{"bun test", testsPassed, []string{"# pass"}},
	{"node --test", failed, []string{
		"\\# fail #", "ℹ fail #", "\\# cancelled #", "ℹ cancelled #", "✖ failing tests:", "not ok # *",
	}},
	{"node --test", testsPassed, []string{"\\# pass #", "ℹ pass #"}},
	{"node --test", noTests, []string{"\\# pass 0", "ℹ pass 0"}},
	{"node --test", clean, []string{"\\# fail 0", "ℹ fail 0"}},
	{"mocha", failed, []string{"# failing"}},
	{"mocha", testsPassed, []string{"# passing*"}},
	{"mocha", noTests, []string{"0 passing*", "Error: No test files found*"}},
	{"playwright, ava", failed, []string{"# failed", "# test failed", "# tests failed"}},
	{"playwright, ava", testsPassed, []string{"# passed (*)", "# test passed", "# tests passed"}},
	{"playwright, ava", noTests, []string{"Error: No tests found*", "*Couldn’t find any files to test*"}},
	{"deno", failed, []string{"FAILED | *"}},
	{"deno", testsPassed, []string{"ok | # passed*"}},
	{"deno", noTests, []string{"ok | 0 passed*", "error: No test modules found"}},
	{"tsc", failed, []string{"*error TS%: *"}},
	{"tsc, biome, ruff, mypy", failed, []string{
		"Found # error.", "Found # errors.", "Found # error* in *", "Found # error* (% fixed, # remaining).",
	}},
	{"eslint", failed, []string{
		"✖ # problem* (# error*", "ESLint found too many warnings*", "Oops! Something went wrong*",
	}},
	{"eslint", clean, []string{"✖ # problem* (0 errors*", "✔ No ESLint warnings or errors"}},
	{"biome", failed, []string{"× Some errors were emitted*", "× Some warnings were emitted*"}},
	{"biome", clean, []string{"Checked # file* in *. No fixes applied.", "Checked # file* in *. Fixed # file*"}},
	{"oxlint", failed, []string{"Found % warning* and # error*"}},
	{"oxlint", clean, []string{"Found % warning* and 0 errors."}},
	{"prettier", failed, []string{"Code style issues found in *"}},
	{"prettier", clean, []string{"All matched files use Prettier code style!"}},
	{"next, vite", failed, []string{
		"Failed to compile.", "> Build error occurred", "> Build failed *", "error during build:",
	}},
	{"astro, tsup", clean, []string{"*[build] Complete!", "*Build success in *"}},
	{"next, vite", clean, []string{
		"✓ built in *", "*(Static) prerendered as static*", "*(SSG) prerendered as static*",
		"*(Dynamic) server-rendered on demand",
	}},

	// Python
	{"pytest", failed, []string{
		"# failed* in *s*", "# error in *s*", "# errors in *s*", "# *, # error* in *s*", "FAILED *::*",
		"*Interrupted: # error* during collection*", "FAIL Required test coverage*",
	}},
	{"pytest", testsPassed, []string{"# passed* in *s*"}},
	{"pytest", noTests, []string{"no tests ran in *", "# deselected* in *s*", "# skipped* in *s*"}},
	{"unittest", failed, []string{"FAILED (*)"}},
	{"unittest", noTests, []string{"Ran 0 tests in *", "NO TESTS RAN*"}},
	{"unittest", testsPassed, []string{"OK (skipped=*)", "OK (expected failures=*)"}},
	{"unittest", clean, []string{"OK"}},
	{"ruff, mypy", clean, []string{
		"All checks passed!", "Success: no issues found*", "Found # error* (% fixed, 0 remaining).",
		"# file* already formatted",
	}},
	{"ruff, black", failed, []string{"# file* would be reformatted*"}},
	{"black", clean, []string{"# file* would be left unchanged."}},
	{"flake8, pylint", failed, []string{"*.py:%:%: *% *", "*.py:%:%: *%: *"}},
	{"pylint", clean, []string{"Your code has been rated at 10.00/10*"}},
	{"pyright", failed, []string{"# error*, % warning*, % information*", "# error*, % warning*, % note*"}},
	{"pyright", clean, []string{"0 errors, % warning*"}},

	// Rust
	{"cargo test", failed, []string{
		"test result: FAILED.*", "error: test failed*", "error: test run failed*", "error: could not compile *",
		"error[E%]: *",
	}},
	{"cargo test", testsPassed, []string{"test result: ok. # passed*", "Summary [*] # test* run: # passed*"}},
	{"cargo test", noTests, []string{"test result: ok. 0 passed*", "error: no tests to run*"}},
	{"cargo build, cargo clippy", clean, []string{"Finished * target(s) in *"}},

	// Java
	{"maven", failed, []string{"BUILD FAILURE", "Tests run: %, Failures: #*", "Tests run: %, Failures: %, Errors: #*"}},
	{"maven", testsPassed, []string{"Tests run: #, Failures: 0*"}},
	{"maven", noTests, []string{"Tests run: 0, *", "No tests to run.", "Tests are skipped."}},
	{"junit", failed, []string{"FAILURES!!!", "[ # tests failed ]", "[ # containers failed ]"}},
	{"junit", testsPassed, []string{"OK (# test*)", "[ # tests successful ]"}},
	{"junit", noTests, []string{"OK (0 tests)", "[ 0 tests found ]"}},
	{"maven, gradle", clean, []string{"BUILD SUCCESS*"}},
	{"gradle", failed, []string{"BUILD FAILED*", "# test* completed, # failed*"}},
	{"gradle", noTests, []string{"> Task *:test NO-SOURCE", ":test NO-SOURCE"}},
	{"gradle", testsPassed, []string{"> Task *:test", "> Task *:test UP-TO-DATE", "> Task *:test FROM-CACHE"}},

	// .NET
	{"dotnet", failed, []string{
		"Failed! - Failed: *", "Test Run Failed.", "Build FAILED.", "Build failed with *",
		"Test summary: total: %, failed: #*", "*: error CS%: *",
	}},
	{"dotnet", testsPassed, []string{
		"Passed! - Failed: 0, Passed: #*", "Test Run Successful.", "Test summary: total: #, failed: 0*",
	}},
	{"dotnet", noTests, []string{
		"No test is available in *", "No test matches the given testcase filter*", "Test summary: total: 0*",
	}},
	{"dotnet", clean, []string{"Build succeeded*"}},

	// Ruby
	{"rspec", failed, []string{"% example*, # failure*", "% example*, # error* occurred*"}},
	{"rspec", testsPassed, []string{"# example*, 0 failures*"}},
	{"rspec", noTests, []string{"0 examples, 0 failures"}},
	{"minitest, test-unit", failed, []string{
		"% *, % assertions, # failures*", "% *, % assertions, % failures, # errors*",
	}},
	{"minitest, test-unit", testsPassed, []string{"# *, % assertions, 0 failures, 0 errors*"}},
	{"minitest, test-unit", noTests, []string{"0 *, 0 assertions, 0 failures*"}},
	{"rubocop", failed, []string{
		"% file* inspected, # offense* detected",
		"% file* inspected, # offense* detected, # offense* autocorrectable",
	}},
	{"rubocop", clean, []string{"% file* inspected, no offenses detected"}},

	// C and C++
	{"gcc, clang, javac", failed, []string{"*:%: error: *", "*:%: fatal error: *", "collect2: error: *"}},
	{"ctest", failed, []string{"* tests passed, # tests failed out of #"}},
	{"ctest", testsPassed, []string{"100\\% tests passed*"}},
	{"ctest", noTests, []string{"No tests were found!!!"}},
	{"googletest", failed, []string{"[ FAILED ] *", "# FAILED TEST*"}},
	{"googletest", testsPassed, []string{"[ PASSED ] # test*"}},
	{"googletest", noTests, []string{"[ PASSED ] 0 tests."}},
	{"cmake", clean, []string{"[100\\%] Built target *"}},

	// Elixir
	{"mix test", failed, []string{
		"*% test*, # failure*", "\\*\\* (Mix) *", "\\*\\* (CompileError) *", "Compilation error in file *",
	}},
	{"mix test", testsPassed, []string{"*# test*, 0 failures*"}},
	{"mix test", noTests, []string{"0 failures", "0 tests, 0 failures*", "There are no tests to run"}},
	{"credo", clean, []string{"% mods/funs, found no issues."}},
	{"credo", failed, []string{"% mods/funs, found # *"}},
	{"dialyzer", clean, []string{"done (passed successfully)"}},
	{"dialyzer", failed, []string{"done (warnings were emitted)"}},

	// Whatever runs the others
	{"make, ninja", failed, []string{"make*: \\*\\*\\* *Error #", "make*: \\*\\*\\* *Stop.", "ninja: build stopped*"}},
	{"npm, pnpm, yarn, bun", failed, []string{
		"npm error *", "npm ERR! *", "*ELIFECYCLE *", "*ERR_PNPM_*", "error Command failed with exit code #*",
		"error: script * exited with code #", "error: Script not found *", "Exited with code #",
	}},
	{"turbo", failed, []string{"Failed: *\\#*", "ERROR run failed*"}},
	{"turbo", clean, []string{"Tasks: # successful, # total"}},
	{"mise, just, task, rake", failed, []string{
		"*ERROR task failed", "mise ERROR *", "error: Recipe * failed*", "task: Failed to run task*",
		"rake aborted!", "error: unrecognized subcommand*",
	}},
	{"shellcheck", failed, []string{"*^* SC% (*): *"}},
	{"rtk", failed, []string{"Pytest: *# failed*", "Go test: *# failed*", "PASS (%) FAIL (#)"}},
	{"rtk", testsPassed, []string{"*Pytest: # passed*", "*Go test: # passed*", "PASS (#) FAIL (0)"}},
	{"the shell", failed, []string{
		"*: command not found*", "sh: %: *: not found", "*: No module named *", "* is not recognized as *",
	}},
}

// testNames is how runners name a test that failed.
var testNames = row{patterns: []string{
	"--- FAIL: *", "● * › *", "● *", "FAIL * > *", "(fail) *", "not ok # *", "✖ * (*ms)", "✘ *",
	"× *", "#) *", "FAILED *::*", "FAIL: *", "ERROR: test*", "* ... FAILED*", "* --- FAILED",
	"* > * FAILED", "* <<< FAILURE!", "* <<< ERROR!", "Failed * [*]", "rspec ./* \\# *", "[ FAILED ] *.*",
	"* - * (Failed)", "*\\#test_* [*]:", "Failure: test_*",
}}
