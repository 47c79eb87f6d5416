export { InputError, SetupError, StopRunError } from '../errors/index.js';
