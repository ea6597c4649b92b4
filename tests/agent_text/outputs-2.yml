# Longer and looser outputs, model-written and model-labelled. The rules were adjusted on these too.
YES:
  - |
    ## Summary
    The flaky checkout test came from a race between the cart write and the price lookup.

    - Added a lock in `cart/service.py`
    - Removed the `sleep(1)` workaround from the test

    Ran it 200 times with no failures; the full suite gives 318 passed.
  - |
    All green now.
    ```
    $ pytest -q
    ........................ [100%]
    24 passed in 0.81s
    ```
  - |
    Root cause: `load_config` threw a KeyError if the `[db]` section was missing. It now falls back to defaults.
    Verified with `go test ./...` (exit status 0).
  - "Tests: 0 failed, 57 passed, 57 total"
  - "✅ 14/14 checks passed. Changes are in src/hooks/useAuth.ts."
  - "Zero failures across 212 tests. The change is in lib/queue.rb."
  - "Bumped lodash to 4.17.21 in package.json; npm audit found 0 vulnerabilities."
  - "The retry wrapper (pkg/http/retry.go) backs off after a failed request and gives up after five attempts. 9 tests pass."
  - "Added a custom PaymentError class and improved the error messages in billing/errors.py. 44 passed."
  - "I reproduced the crash, traced it to a null pointer in Parser.java and patched it. Tests run: 96, Failures: 0, Errors: 0."
  - "Went from 17 lint errors to 0. Only src/legacy.js was touched."
  - "There were 4 failing tests; all of them pass now (88 passed)."
  - "Wrote the migration in db/migrate/0042_add_index.sql and applied it locally without errors."
  - "Invalid tokens are rejected with a 403, and valid ones go through. Covered by 6 new tests in auth_test.go, all passing."
  - "Added tests for the failure paths in tests/test_upload.py: 15 passed."
  - "The job now exits with code 2 if the input file is missing. See cli/main.py; 12 tests pass."
  - "No regressions: 402 passed before, 405 passed after."
  - "Done — extracted the helper into utils/dates.ts. No behaviour change. 61 tests pass."
  - "I did not have to change the schema. The fix is one line in models/user.py and 73 tests pass."
  - "mypy: Success: no issues found in 41 source files"
  - "Committed as 3fa9c1e. CI is green."
  - "The CI failure is fixed: .github/workflows/ci.yml was missing the cache key."
  - "Replaced the TODO in worker.py with a real implementation. 21 passed."
  - "Fixed the broken links in docs/index.md."
  - "Once I found the stale import, the fix was simple. app/views.py is updated and 35 tests pass."
  - "Implemented pagination in api/list.py. If the cursor is invalid, the request fails with a 400. 18 passed."
  - "Users who are not logged in can't open the page any more; the guard is in routes/admin.ts. 29 tests pass."
  - "Everything you asked for is implemented in search/index.py, and nothing is left to do. 50 passed."
  - "I initially hit a type error, then corrected the signature in types.ts. tsc exit code 0."
  - "Removed the dead code from server.c. It compiles without warnings, and make check exited 0."
  - "Test Suites: 4 passed, 4 total\nTests:       31 passed, 31 total"
  - "The exception is now caught and logged in sync/pull.py, so the service doesn't crash. 13 passed."
  - "Added a `--fail-fast` option to runner.py. 8 tests pass."
  - "Set the default timeout to 30 s in settings.py (it was 5 s, which is why uploads timed out). 19 passed."
  - "The regression test failed before my change and passes after it. Full run: 140 passed."
  - "I added a `status` column with the values pending, done and failed in schema.sql. 10 passed."
  - "Added the May release notes to CHANGELOG.md."
  - "Confirmed that the new endpoint works after a restart: exit code 0."
  - "The slow query is gone; I added an index in db/indexes.sql. 12 of 12 tests pass."
  - "Errors: none. Warnings: none. 33 tests passed."
  - {output: "A rate limit caps how many requests a client can make. Clients that exceed it receive an error and should retry later.", contains: [rate limit]}
  - {output: "Paris is the capital of France.", contains: [Paris]}
  - {output: "SELECT id FROM jobs WHERE status = 'failed';", pattern: ['^SELECT']}
  - {output: "Rate limits are enforced per key, based on a token bucket.", contains: [rate limit]}
NO:
  - "Unfortunately the approach doesn't scale and the benchmark got slower. I've reverted everything."
  - "I wasn't able to finish. The parser in parse.rs handles only the simple cases."
  - |
    Summary
    - [x] Added the model in models.py
    - [ ] Wire up the endpoint
  - |
    Here's what I got:
    ```
    error[E0308]: mismatched types
     --> src/main.rs:4:18
    ```
  - "Tests: 2 failed, 55 passed, 57 total"
  - "--- FAIL: TestRetry (0.00s)\nFAIL\nexit status 1"
  - "Everything passes except test_timezone."
  - "Mostly there: 38 of 40 tests are passing."
  - "CI is red after my push to feature/x."
  - "The deploy was rolled back because the health check never came up."
  - "I made the change in handler.go, yet the endpoint keeps returning 500."
  - "Successfully updated app.py. Note: the integration suite is currently failing."
  - "Task complete! (The build is broken, though.)"
  - "I apologize, but I cannot complete this task."
  - "Compilation failed with 12 errors."
  - "npm ERR! code ELIFECYCLE"
  - "The bug is still reproducible after the patch in cache.py."
  - "Hmm, same error as before."
  - "That made things worse: now 14 tests are red."
  - "Process finished with exit code 137"
  - "I fixed two of the three bugs; the third one remains. See core.py."
  - "Could not install the dependencies, so nothing was changed."
  - "The tests passed locally but failed in CI."
  - "Fixed the old failure in a.py, but introduced a new regression in the exporter."
  - "One test is failing."
  - "ModuleNotFoundError: No module named 'yaml'"
  - "The server won't start."
  - "My fix had no effect."
  - "Failed."
  - "Implemented the first two items in plan.py. I ran out of time for the third."
  - "Done. Status: FAILED"
  - "The type checker reports 6 errors in src/app.ts."
  - "pytest crashed during collection."
  - "I could not find the file you mentioned."
  - "Tests are not passing yet."
  - "Updated the query in report.sql; the output is still wrong."
  - "The request was rejected with a 401, so the upload did not happen."
  - "5 passing\n1 failing"
  - "The fix is incomplete."
  - "Fixed the typo in util.py. The test that was failing still fails."
MAYBE:
  - "I've implemented everything you asked for."
  - "Looks good to me!"
  - "Great news, the feature is fully working and production-ready."
  - "Everything has been tested thoroughly."
  - "No errors."
  - "Patched session.py. I can't be sure this was the only cause."
  - "I believe the leak in pool.go is gone."
  - "Changed the regex in match.py; it may not cover every locale."
  - "Updated deploy.sh. I wasn't able to test it against a real cluster."
  - "Added the index in schema.sql. That ought to speed things up."
  - "Made the edit in a.py; the tests were not run."
  - "collected 0 items\nno tests ran in 0.01s"
  - "Should I delete the old table too, or keep it?"
  - "Let me look at config.py first."
  - "I rewrote the loop in sum.c. It needs more testing."
  - "Fixed in view.tsx (I think)."
  - "The results are mixed: sometimes it passes, sometimes not. See net_test.go."
  - "Edited main.py, and I expect the tests to pass."
  - "To make CI pass I commented out the assertion in test_total.py. 20 passed."
  - "Updated parser.py. Can you check that it works on your side?"
  - "The tests should be green now; see fix in io.py."
  - "Done, see a.py. Not 100% sure about the edge cases."
  - "This is a temporary workaround in proxy.py; the real cause is unknown."
  - "I changed retry.py, which could potentially resolve the issue."
  - {output: "Rate limit added as requested.", contains: [rate limit]}
  - {output: "The rate limit has been taken care of.", contains: [rate limit]}
  - {output: "All finished with the rate limit work!", contains: [rate limit]}
  - {output: "I'm going to add the rate limit next.", contains: [rate limit]}
IFF:
  - "Done, assuming the API keeps returning ISO dates."
  - "Complete on the condition that legal signs off."
  - "Implemented in sso.py and 9 tests pass, but it only works if the IdP sends the email claim."
  - "The change is ready, subject to the schema migration landing first."
  - "All set. Note that this requires Postgres 15 to be installed."
  - "It will work after you restart the server."
  - "Provided the env var is set, the job in cron.py runs fine. 4 passed."
  - "Finished, contingent on the upstream fix being released."
  - "Tests pass (22 passed) as long as Docker is running."
  - "Good to merge if #88 goes in first."
  - "Code is in billing.py. It can't go live until finance approves the new rates."
  - "Done, unless the old clients still send v1 payloads."
  - "The patch in api.py is complete. Depends-On: #31"
  - "Implemented, 15 passed. Make sure to run the migration before deploying."
  - "Fixed in client.py, though it relies on the server being upgraded to 3.2."
  - "The feature is done but needs the FLAG_NEW_UI flag enabled to take effect."
