const DEVICE_FOLDER = /^(drivers|sound)\//;
const BUS_DRIVER = /\bstruct\s+(pci|usb|platform|i2c|spi|sdio|acpi|amba|hid|pcmcia|virtio)_driver\b/;
const DEVICE_ACCESS =
  /\b((read|write)[bwlq]|io(read|write)(8|16|32)|(in|out)[bwl]|usb_(submit_urb|control_msg))\s*\(/;

/** The architecture that a file is for, unless it is the guest's. */
export function otherArchitecture(path: string): string | undefined {
  return /^arch\/(?!x86\/)([^/]+)\//.exec(path)?.[1];
}

/** What a guest lacks to run this file as it is meant to run, if that shows in its path or its text. */
export function obstacleOf(path: string, text: string): string | undefined {
  const architecture = otherArchitecture(path);
  if (architecture) return `a guest of the ${architecture} architecture`;
  const drivesDevice = DEVICE_FOLDER.test(path) && (BUS_DRIVER.test(text) || DEVICE_ACCESS.test(text));
  return drivesDevice ? 'the hardware that this driver is for' : undefined;
}
