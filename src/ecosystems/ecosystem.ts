import type { Language } from '../code/index.js';
import type { Measuring } from './measuring.js';
import type { Installing } from './project-setup.js';
import type { ReportFormat } from './reports/test-result.js';
import type { TaskLayout } from './task-layout.js';
import type { TestRunner } from './test-runner.js';

/** Stands for a part that an ecosystem does not have yet. */
export const UNSUPPORTED = 'unsupported';

/** How the projects of some languages are installed, built, tested and measured. */
export interface Ecosystem {
  /** The name of its folder, here and in `assets/ecosystems`. */
  name: string;
  /** Its languages, as a sentence names them. */
  title: string;
  languages: Language[];
  /** For an ecosystem that is one kind of tree. It has no file of any other tree, whatever the language. */
  tree?: {
    /** Files that every such tree has. */
    marks: string[];
    owns(path: string): boolean;
  };
  toolchain: Toolchain;
  errors: ErrorPatterns;
  /** By the name that a task's `meta.json` gives. */
  runners: Record<string, TestRunner>;
  /** The formats that its runners write, beside JUnit XML and TAP. */
  reportFormats: ReportFormat[];
  /** Forge needs this part. */
  installing: Installing | typeof UNSUPPORTED;
  /** Left out where its tools keep nothing in a repair task. */
  layout?: TaskLayout;
  /** The audit needs this part. */
  measuring: Measuring | typeof UNSUPPORTED;
}

export interface Toolchain {
  /** The programs that a script may name, each as the source of a regular expression. */
  programs: string[];
  /** For each installer, the program that runs the packages it brought. */
  runsOn?: Record<string, string>;
  /** For each program that the base image of an exported task lacks, the Dockerfile lines that add it. */
  imageSteps?: Record<string, string>;
}

/** How the compiler or runtime words some failures. */
export interface ErrorPatterns {
  /** A name is not there. The group is the name. */
  missingName: RegExp[];
  /** A module cannot be found, or lacks a name. The group is the module. */
  unmetImport: RegExp[];
  /** A running test was written for the names and parameters of another revision. */
  interfaceMismatch: RegExp[];
  /** Where a compiler found an error. The groups are the file, the line and the column. */
  compileError?: RegExp;
}
