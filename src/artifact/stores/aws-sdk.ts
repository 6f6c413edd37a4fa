// The AWS SDK exports in use. The build emits this module as a separate file, which is loaded only to publish to S3.
export { HeadObjectCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
