import { createTextResponse } from "../http/response";

export const DOCUMENTATION_PATH = "/docs";

export const DOCUMENTATION_RESPONSE = createTextResponse(
  200,
  `This is the local Takoform Host, for development on loopback.

Authentication
Send "Authorization: Bearer <token>". The token is in connection.json in the Host's data directory.
A token identifies a principal, which has a name in the Host's configuration. After its tokens change, the
principal has the same Spaces, Resources, Operations and idempotency keys.

The manual is docs/guides/local-host.md in terraform-provider-takoform.`,
);
