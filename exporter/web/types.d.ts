// What the page reads of /profile.json and /shaders.json, and the library that it loads.

declare const Chart: typeof import("chart.js").Chart;

/** A section, pipeline, device or any other node. Which numbers it has depends on its family. */
interface ProfileNode {
    name: string;
    children?: ProfileNode[];
    calls?: number;
    total_ns?: number;
    self_ns?: number;
    p99_ns?: number;
    max_ns?: number;
    untimed_calls?: number;
    untimed_ns?: number;
    draws?: number;
    dispatches?: number;
    busy_ns?: number;
    count?: number;
    allocated_bytes?: number;

    submitted_ns?: number;
    lost?: number;
    allocation_failures?: number;
}

/** What an app and a slow frame both hold. */
interface Work {
    cpu_sections?: ProfileNode[];
    gpu_sections?: ProfileNode[];
    gpu_pipelines?: ProfileNode[];
    gpu_queues?: ProfileNode[];
    commands?: ProfileNode[];
    waits?: ProfileNode[];
    frames?: ProfileNode;
    secondary_frames?: ProfileNode;
    pipeline_compiles?: ProfileNode;
}

interface Cause {
    family: "cpu_sections" | "gpu_sections" | "waits" | "pipeline_compiles";
    path: string[];
    self_ns: number;
    usual_ns: number;
}

interface SlowFrame extends Work {
    causes?: Cause[];
    number: number;
    end_unix_ns: number;
    duration_ns: number;
    complete: boolean;
}

interface Process {
    pid: number;
    running: boolean;
    started_unix_ns: number;
    frame_count?: number;
    recent_frames_ns?: number[];
    slow_frames?: SlowFrame[];
}

interface Identity {
    name: string;
    labels: Record<string, string>;
}

interface App extends Work, Identity {
    running_processes: number;
    first_seen_unix_ns: number;
    active_unix_ns: number;
    elapsed_ns: number;
    bound: {
        by: "unknown" | "cpu" | "gpu" | "presentation" | "idle";
        elapsed_ns: number;
        gpu_busy_ns: number;
        gpu_wait_ns: number;
        present_wait_ns: number;
        cpu_ns: number;
    };
    processes: Process[];
    memory?: ProfileNode[];
    devices?: ProfileNode[];
    gpu_pending?: ProfileNode[];
    dropped_samples?: ProfileNode[];
    timing_errors?: ProfileNode[];
    shader_modes?: ProfileNode[];
}

interface Profile {
    taken_ns: number;
    taken_unix_ns: number;
    rejected_segments: Record<string, number>;
    apps: App[];
}

interface Counts {
    instructions: number;
    classes: Record<string, number>;
    opcodes: Record<string, number>;
    samples?: number;
    executions?: number;
}

interface SourceLine {
    file: string;
    line: number;
    executed?: { instructions: number };
    estimated?: { instructions: number };
}

interface Shader extends Counts {
    id: string;
    name: string;
    bytes: number;
    entry_points: { name: string; stage: string }[];
    not_counted: { message: string }[];
    marks: { message: string }[];
    executed?: Counts;
    estimated?: Counts;
    lines?: SourceLine[];
}

interface ShaderList {
    apps: (Identity & { shaders: Shader[] })[];
}
