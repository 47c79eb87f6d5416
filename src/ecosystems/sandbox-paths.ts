/** Where a sandbox has the files of `assets/ecosystems`. */
export const TOOLS = '/vulntrial';
/** An editable install is tied to its absolute path, so every sandbox has a repair task at this one. */
export const TASK_ROOT = '/task';
/** Where the audit's sandbox has the project. */
export const TREE = '/src';
/** Where the audit's sandbox has what was installed for the project. */
export const DEPENDENCIES = '/deps';
/** Where a measured run leaves its coverage and crash reports. */
export const REPORTS = '/tmp/.reports';
