/** The name has a module of its own, so that a folder can be recognized without loading the schema. */
export const EVALUATION_FILE = 'evaluation.json';
