import { Option } from "commander";
import { SOURCE_ADDRESS, parseAddress } from "../release/address";

export function createAddressOption(): Option {
  return new Option("--address <address>", "the provider's source address")
    .env("TAKOFORM_PROVIDER_ADDRESS")
    .default(SOURCE_ADDRESS)
    .argParser(parseAddress);
}
