import { SetupError } from '../../errors/index.js';
import { HOSTED_DOMAINS } from '../providers.js';

/** The headers that prove who sent this request. */
export type Signer = (url: URL, body: string) => Promise<Record<string, string>>;

interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** Signs with AWS Signature Version 4, for the region in the address or else the user's own. */
export function awsSigner(credentials: AwsCredentials, base: URL, ownRegion: string | undefined): Signer {
  const region = HOSTED_DOMAINS.bedrock?.exec(base.hostname)?.groups?.region ?? ownRegion;
  if (!region) throw new SetupError(`A request to Bedrock at ${base.host} needs a region. Set AWS_REGION.`);
  return async (url, body) => {
    const { AwsV4Signer } = await import('aws4fetch');
    const signer = new AwsV4Signer({
      ...credentials,
      region,
      service: 'bedrock',
      method: 'POST',
      url: url.href,
      body,
    });
    return Object.fromEntries((await signer.sign()).headers);
  };
}
