// Queries the operating system for information about a running process.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readlinkSync } from "node:fs";

export const HAS_PROC = process.platform !== "win32" && existsSync("/proc/self/stat");

export interface ProcessInfo {
  pid: number;
  /** An opaque start time, which distinguishes this process from a later one that reuses its PID. */
  startTime: string;
  program: string;
  /** The arguments, without the program name. */
  args: string[];
}

/** Returns undefined if process `pid` has exited or the query fails. */
export function getProcessInfo(pid: number): ProcessInfo | undefined {
  if (process.platform === "win32") return parseWindowsProcessInfo(queryWindowsProcess(pid));
  return HAS_PROC ? readProcessInfoFromProc(pid) : readProcessInfoFromPs(pid);
}

/** A check that is cheap enough for polling. Without `/proc`, a zombie counts as running until its parent reaps it. */
export function isProcessRunning(pid: number): boolean {
  try {
    return HAS_PROC ? readProcessInfoFromProc(pid) !== undefined : process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function readProcessInfoFromProc(pid: number): ProcessInfo | undefined {
  try {
    // The second field is the command name in parentheses, and may itself contain spaces and parentheses.
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [status, startTime = ""] = [fields[0], fields[19]];
    if (status === "Z") return undefined;
    const args = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(1, -1);
    return { pid, startTime, args, program: readlinkSync(`/proc/${pid}/exe`) };
  } catch {
    return undefined;
  }
}

/** `ps` joins the arguments with spaces, so an argument that contains a space is split in the result. */
export function readProcessInfoFromPs(pid: number): ProcessInfo | undefined {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  const psArguments = ["-ww", "-o", "stat=", "-o", "lstart=", "-o", "args=", "-p", `${pid}`];
  const fields = spawnSync("ps", psArguments, { env, encoding: "utf8" }).stdout?.trim().split(/\s+/) ?? [];
  const [status, startTime, [program, ...args]] = [fields[0], fields.slice(1, 6).join(""), fields.slice(6)];
  return program && !status?.startsWith("Z")
    ? { pid, startTime: startTime.replace(/\W/g, ""), program, args }
    : undefined;
}

/** Returns the PID, start time, executable path and command line of process `pid`, one per line. */
function queryWindowsProcess(pid: number): string {
  // Uses an absolute path, because Windows would search the working directory (the user's module) first.
  const powershellPath = `${process.env.SystemRoot}\\System32\\WindowsPowerShell\\v1.0\\powershell.exe`;
  const script = `[Console]::OutputEncoding = New-Object Text.UTF8Encoding; Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}' | ForEach-Object { $_.ProcessId, $_.CreationDate.ToFileTimeUtc(), $_.ExecutablePath, $_.CommandLine }`;
  const options = { encoding: "utf8", windowsHide: true } as const;
  return spawnSync(powershellPath, ["-NoProfile", "-NonInteractive", "-Command", script], options).stdout ?? "";
}

/** `args` is empty if the command line has an escaped or doubled quote, because splitting it is then ambiguous. */
export function parseWindowsProcessInfo(output: string): ProcessInfo | undefined {
  const [pid, startTime = "", program, ...lines] = output.trim().split("\r\n");
  if (!program || !/^\d+$/.test(startTime)) return undefined;
  const commandLine = lines.join("\r\n");
  const tokens = /[\\"]"/.test(commandLine) ? [] : (commandLine.match(/(?:"[^"]*"|[^ \t])+/g) ?? []);
  return { pid: Number(pid), startTime, program, args: tokens.slice(1).map((token) => token.replaceAll('"', "")) };
}
