/** What the server tells an open page each time it asks. */
export interface ServerState {
  version: number;
  title: string;
  home: string;
  navigation: string;
  /** How far the runs are, in words. */
  progress: string;
}
