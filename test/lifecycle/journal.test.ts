import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { HOST_API_V2 } from "../../src/client/protocols/capabilities";
import { listJournalFiles, getEntryPath } from "../../src/lifecycle/journal/files";
import { Journal } from "../../src/lifecycle/journal/journal";
import {
  readProcessInfoFromProc,
  readProcessInfoFromPs,
  parseWindowsProcessInfo,
} from "../../src/lifecycle/journal/processes";
import { getRecoveryAction } from "../../src/lifecycle/journal/recovery-action";
import { createWriterMonitor } from "../../src/lifecycle/journal/writers";
import { waitUntil } from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

const identity = { workspace: "default", backend: "here", certain: true, folder: "f", setup: "s" };
const state = { identity, legacyBackend: "b", hasErroredStateFile: false };
const input = { form: "https://forms.test/Thing/1", space: "s", namePrefix: "p-", spec: { n: 1 } };
const context: any = {
  host: { getProtocol: async () => HOST_API_V2, connection: { origin: "https://host.test" } },
  notify: () => {},
};

const openJournal = (directory, self) =>
  Journal.open(directory, {
    writers: { self, startHeartbeat: () => () => {}, isAlive: async () => false },
    getState: () => state,
    program: undefined,
  });

async function createOpenEntry(directory) {
  const { namePrefix, ...requestFields } = input;
  const details = { key: randomUUID(), sentAt: new Date().toISOString(), replayWindowSeconds: 60, namePrefix };
  return (await openJournal(directory, "first")).createEntry(context, {
    ...details,
    request: { ...requestFields, name: "p-1" },
  });
}

test("exactly one of several processes claims an entry, and markReturned then fails for the original writer", async () => {
  const directory = createTempDirectory("journal");
  const originalClaim = await createOpenEntry(directory);
  const journals = await Promise.all([..."abcd"].map((self) => openJournal(directory, self)));
  const claims = await Promise.all(journals.map((journal) => journal.claim(context, journal.entries[0])));
  expect(claims.filter(Boolean)).toHaveLength(1);
  expect(await originalClaim.markReturned("u")).toBe(false);
});

// On Windows a rename opens the file and then moves it by handle, so two concurrent renames can both succeed.
test("if two processes both claim an entry, as on Windows, markReturned succeeds only for the later one", async () => {
  const directory = createTempDirectory("journal");
  const { file } = (await createOpenEntry(directory)).entry;
  const [firstJournal, secondJournal] = [await openJournal(directory, "early"), await openJournal(directory, "late")];
  const orphaned = (await firstJournal.claim(context, firstJournal.entries[0]))!;
  renameSync(getEntryPath(orphaned.entry.file), getEntryPath(file));
  const winningClaim = (await secondJournal.claim(context, secondJournal.entries[0]))!;
  expect([await orphaned.markReturned("u"), await winningClaim.markReturned("u")]).toEqual([false, true]);
  expect((await listJournalFiles(directory)).files).toMatchObject([{ writer: "late", returned: "u" }]);
});

test("an entry that another process has resumed and returned cannot be claimed from a stale snapshot", async () => {
  const directory = createTempDirectory("journal");
  await (await createOpenEntry(directory)).markReturned("u");
  const [claimingJournal, staleJournal] = [await openJournal(directory, "quick"), await openJournal(directory, "slow")];
  await (await claimingJournal.claim(context, claimingJournal.entries[0]))!.markReturned("u");
  expect(await staleJournal.claim(context, staleJournal.entries[0])).toBeUndefined();
});

test("markReturned succeeds if the journal directory is deleted during the create", async () => {
  const directory = createTempDirectory("journal");
  const claim = await createOpenEntry(directory);
  rmSync(directory, { recursive: true });
  expect(await claim.markReturned("u")).toBe(true);
});

test.each([{ spec: { n: 2 } }, { namePrefix: undefined, name: "p-1" }, { space: "t" }, { privateInputNames: ["A"] }])(
  "an entry does not match a request that differs by %j",
  async (overrides) => {
    const directory = createTempDirectory("journal");
    await createOpenEntry(directory);
    const journal = await openJournal(directory, "second");
    expect(
      [input, { ...input, ...overrides }].map((request: any) => journal.findMatchingEntries(request).length),
    ).toEqual([1, 0]);
  },
);

test("a truncated write causes no data loss, and an entry of a newer format is kept and reported", async () => {
  const directory = createTempDirectory("journal");
  for (let count = 0; count < 3; count++) await createOpenEntry(directory);
  const [truncatedIntentPath, truncatedRecordPath, newerFormatPath] = (await listJournalFiles(directory)).files.map(
    getEntryPath,
  );
  writeFileSync(truncatedIntentPath, '{"format":2,');
  appendFileSync(truncatedRecordPath, '{"operation":"o');
  writeFileSync(newerFormatPath, readFileSync(newerFormatPath, "utf8").replace('"format":2', '"format":3'));
  const journal = await openJournal(directory, "second");
  expect([journal.entries.map(({ file }) => getEntryPath(file)), journal.unreadablePaths]).toEqual([
    [truncatedRecordPath],
    [newerFormatPath],
  ]);
  expect(readdirSync(directory).filter((name) => name.endsWith(".jsonl"))).toHaveLength(2);

  await journal.recordAcceptance(journal.entries[0], { uid: "u", operation: "op" });
  expect((await openJournal(directory, "third")).entries).toMatchObject([{ acceptance: { uid: "u" } }]);
});

test("a format 1 entry is resumed if it is open, and a returned one is removed once its UID is in state", async () => {
  const directory = createTempDirectory("journal");
  cpSync(join(__dirname, "../stored/journal-1"), directory, { recursive: true });
  expect((await openJournal(directory, "second")).findMatchingEntries(input)).toMatchObject([
    {
      action: "resume",
      entry: { intent: { request: { name: "p-1" } }, acceptance: { uid: "u-1", operation: "op-1" } },
    },
  ]);

  const [name] = readdirSync(directory);
  renameSync(join(directory, name), join(directory, name.replace(/open.*/, "returned.u-1.jsonl")));
  const journal = await openJournal(directory, "second");
  expect(journal.findMatchingEntries(input)).toMatchObject([{ action: "maybe_saved" }]);
  await journal.removeEntriesForUid("u-1");
  expect(readdirSync(directory)).toEqual([]);
});

describe("the recovery action for an entry", () => {
  const orphaned = { returned: "u", writerStatus: "killed", missedBy: "m_1_1" };
  const otherLocation = { backend: "there", folder: "g" };
  test.each([
    ["open, with a killed writer", { writerStatus: "killed" }, {}, "resume"],
    ["open, with a running writer", { writerStatus: "running" }, {}, "ignore"],
    ["from a killed writer, and not found in state by this CLI process", orphaned, {}, "resume"],
    [
      "from a killed writer, and not found in state by another CLI process",
      { ...orphaned, missedBy: "m_2_2" },
      {},
      "maybe_saved",
    ],
    ["from a killed writer, and not checked against state", { ...orphaned, missedBy: undefined }, {}, "maybe_saved"],
    [
      "from a writer that exited normally, and not found in state",
      { ...orphaned, writerStatus: "ended" },
      {},
      "maybe_saved",
    ],
    ["orphaned while errored.tfstate exists", { ...orphaned, hasErroredStateFile: true }, {}, "maybe_saved"],
    ["written under this CLI process", { ...orphaned, writer: "m_1_1_other-launch" }, {}, "ignore"],
    ["orphaned in another workspace", orphaned, { workspace: "other" }, "ignore"],
    ["orphaned in the disposable state of a test", orphaned, { backend: "test", disposable: true }, "ignore"],
    ["orphaned in a state whose identity is not unique", orphaned, { certain: false }, "maybe_foreign"],
    ["orphaned under another account", orphaned, { setup: "other" }, "maybe_foreign"],
    ["orphaned at another state location", orphaned, otherLocation, "maybe_foreign"],
    ["open at another state location", { writerStatus: "killed" }, otherLocation, "maybe_foreign"],
    [
      "from a writer that exited normally at another state location",
      { returned: "u", writerStatus: "ended" },
      otherLocation,
      "ignore",
    ],
    [
      "from a writer that exited normally before the state was migrated",
      { returned: "u", writerStatus: "ended" },
      { backend: "there", setup: "t" },
      "maybe_foreign",
    ],
    ["reopened by the user", { writer: "reopened", writerStatus: "ended" }, { certain: false }, "resume"],
  ])(
    "that is %s",
    (
      _,
      { writer = "m_0_0_a", returned, writerStatus, missedBy, hasErroredStateFile }: any,
      recordedIdentity,
      expectedAction,
    ) => {
      const notInStateRecords = missedBy ? [{ missedBy }] : [];
      const entry: any = {
        file: { writer, returned },
        writerStatus,
        notInStateRecords,
        intent: { scope: { ...identity, ...recordedIdentity } },
      };
      expect(getRecoveryAction(entry, { ...state, hasErroredStateFile }, "m_1_1")).toBe(expectedAction);
    },
  );
});

describe("a writer", () => {
  test.each([
    [
      String.raw`"C:\Program Files\terraform.exe"  apply -state="a b\c" "-var=x=1 2"`,
      ["apply", "-state=a b\\c", "-var=x=1 2"],
    ],
    [String.raw`terraform apply -var "x=\" -destroy\""`, []],
  ])("on Windows is parsed from the command line %s", (commandLine, args) => {
    const program = "C:\\Program Files\\terraform.exe";
    const output = ["12", "1337", program, commandLine, ""].join("\r\n");
    expect([parseWindowsProcessInfo(output), parseWindowsProcessInfo("")]).toEqual([
      { pid: 12, startTime: "1337", program, args },
      undefined,
    ]);
  });

  test("on this machine is alive as long as its CLI process, according to both /proc and ps", async () => {
    const cli = spawn("sleep", ["60"]);
    await once(cli, "spawn");
    // Linux exposes the arguments of a new process shortly after the spawn event.
    await waitUntil(() => readProcessInfoFromPs(cli.pid!)?.args.length === 1);
    const readers =
      process.platform === "linux" ? [readProcessInfoFromProc, readProcessInfoFromPs] : [readProcessInfoFromPs];
    for (const readProcessInfo of readers)
      expect(readProcessInfo(cli.pid!)).toMatchObject({
        args: ["60"],
        startTime: readProcessInfo(cli.pid!)!.startTime,
      });
    const { self } = createWriterMonitor(readers[0](cli.pid!));
    const { isAlive } = createWriterMonitor();
    const writerWithReusedPid = self.replace(/(?<=^\w+?_\d+_)/, "9");
    expect([await isAlive(self, ""), await isAlive(writerWithReusedPid, "")]).toEqual([true, false]);
    cli.kill();
    await once(cli, "exit");
    expect([await isAlive(self, ""), ...readers.map((readProcessInfo) => readProcessInfo(cli.pid!))]).toEqual([
      false,
      ...readers.map(() => undefined),
    ]);
  });

  test("on another machine is alive as long as its heartbeat is active", async () => {
    const { startHeartbeat, isAlive } = createWriterMonitor();
    const markerPath = join(createTempDirectory("journal"), "marker");
    writeFileSync(markerPath, "");
    const stopHeartbeat = startHeartbeat(markerPath);
    expect(await isAlive("elsewhere_1_1_a-1", markerPath)).toBe(true);
    stopHeartbeat();
    utimesSync(markerPath, new Date(), new Date(Date.now() - 60_000));
    expect(await isAlive("elsewhere_1_1_a-1", markerPath)).toBe(false);
  });
});
