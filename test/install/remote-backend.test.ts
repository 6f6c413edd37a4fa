import { rmSync } from "node:fs";
import { scenario } from "../support/scenario";

scenario(
  "a new working directory updates and destroys Resources through a remote backend",
  async ({ createWorkspace, externalClient, stateServer }) => {
    const createRemoteWorkspace = () =>
      createWorkspace().copyExample("quickstart").useHttpBackend(stateServer, "state");
    const first = createRemoteWorkspace();
    await first.runSuccessfully("apply", "-auto-approve");
    rmSync(first.dir, { recursive: true });
    const [{ uid }] = await externalClient.listResources();

    const second = createRemoteWorkspace();
    await second.runSuccessfully("apply", "-auto-approve", "-var=greeting=Again");
    expect(await externalClient.listResources()).toMatchObject([
      { uid, generation: 2, spec: { files: { "index.html": "<h1>Again</h1>" } } },
    ]);
    await second.destroy();
    expect(await externalClient.listResources()).toEqual([]);
    expect(JSON.parse(second.readStateText()).resources).toEqual([]);
  },
);
