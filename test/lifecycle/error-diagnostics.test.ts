// The conversion of errors to diagnostics, for the cases that no acceptance test produces.
import { toDiagnostic } from "../../provider/diagnostics/from-error";
import { PROBLEM_STATUS } from "../../schemas/host-api-v2";
import { HostError, TransportError } from "../../src/client/errors";
import { TimeoutError } from "../../src/http/clock";
import { LifecycleError } from "../../src/lifecycle/context";

const errorContext = { verb: "update", subject: "prod/app" } as const;

test("each error code of Host API v2 is the code of its diagnostic", () => {
  const codes = Object.entries(PROBLEM_STATUS).map(
    ([code, status]) => toDiagnostic(new HostError(code, { status })).code,
  );
  expect(codes).toEqual(Object.keys(PROBLEM_STATUS));
});

test.each(["quota_exceeded", "constructor", "timeout"])("the Host's code %s is reported as host_error", (code) => {
  expect(toDiagnostic(new HostError(code, { status: 409 }), errorContext)).toMatchObject({
    code: "host_error",
    detail: expect.stringContaining(code),
    path: undefined,
  });
});

test.each([
  [401, "unauthenticated"],
  [403, "forbidden"],
  [502, "foreign_response"],
])("a gateway's %d is reported as %s", (status, code) => {
  expect(toDiagnostic(new TransportError("foreign_response", "HTML.", { status })).code).toBe(code);
});

test("nested errors keep their codes and attribute path, and a withheld message stays hidden", () => {
  const lastError = new HostError("private_inputs_conflict", { status: 409, detail: "Not hunter2." });
  const retryError = new LifecycleError({ kind: "still_refused", lastError }, new TimeoutError());
  const error = new LifecycleError({ kind: "outcome_unknown" }, retryError);
  const { code, detail, path } = toDiagnostic(error, { ...errorContext, withholdHostText: true });
  expect([code, path]).toEqual(["outcome_unknown", ["private_inputs_wo"]]);
  expect(detail).toMatch(/prod\/app.*\(private_inputs_conflict\).*\(timeout\).*timeouts\.update/s);
  expect(detail).not.toContain("hunter2");
});

test("an unexpected cause keeps its stack trace", () => {
  const cause = new TypeError("x is undefined");
  const error = new LifecycleError({ kind: "not_ready", unmetPointers: ["/ready"] }, cause);
  expect(toDiagnostic(error, errorContext)).toMatchObject({
    code: "not_ready",
    detail: expect.stringContaining("(provider_internal_error)"),
    trace: cause.stack,
  });
});
