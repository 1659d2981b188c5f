//! A serial port on the Pico's own USB socket. An interrupt drives it, so the host is heard during long work too.

use core::cell::RefCell;

use cortex_m::interrupt::{Mutex, free};
use heapless::Deque;
use rp2040_hal::pac::{Interrupt, NVIC, interrupt};
use rp2040_hal::usb::UsbBus;
use usb_device::bus::UsbBusAllocator;
use usb_device::device::{StringDescriptors, UsbDevice, UsbDeviceBuilder, UsbVidPid};
use usbd_serial::{CdcAcmClass, USB_CLASS_CDC};

use crate::inbox::{Inbox, QUEUE_BYTES};

/// Raspberry Pi's numbers for a plain serial port on an RP2040.
const IDENTITY: UsbVidPid = UsbVidPid(0x2e8a, 0x000a);
const PACKET_BYTES: usize = 64;

static PORT: Mutex<RefCell<Option<&mut Port>>> = Mutex::new(RefCell::new(None));
static INBOX: Inbox = Inbox::new();

/// Shows that the port has been started.
pub struct Usb(());

struct Port {
    device: UsbDevice<'static, UsbBus>,
    serial: CdcAcmClass<'static, UsbBus>,
    outbox: Deque<u8, QUEUE_BYTES>,
}

impl Usb {
    /// Has its own frame, so that the port does not stay on the stack.
    #[inline(never)]
    pub fn start(bus: UsbBus) -> Usb {
        let bus = cortex_m::singleton!(: UsbBusAllocator<UsbBus> = UsbBusAllocator::new(bus));
        let bus = &*defmt::unwrap!(bus);
        let serial = CdcAcmClass::new(bus, PACKET_BYTES as u16);
        let names = [StringDescriptors::default().product("sneq")];
        let builder = UsbDeviceBuilder::new(bus, IDENTITY)
            .device_class(USB_CLASS_CDC)
            // With less, Windows may not finish enumerating an RP2040.
            .max_packet_size_0(PACKET_BYTES as u8)
            .and_then(|builder| builder.strings(&names));
        let port = Port {
            device: defmt::unwrap!(builder.ok()).build(),
            serial,
            outbox: Deque::new(),
        };
        let port = cortex_m::singleton!(: Port = port);
        free(|alone| *PORT.borrow(alone).borrow_mut() = port);
        // SAFETY: no critical section rests on this mask.
        unsafe { NVIC::unmask(Interrupt::USBCTRL_IRQ) };
        Usb(())
    }

    pub fn take(&self) -> Option<u8> {
        INBOX.take()
    }

    /// Never waits: a host that has closed the port reads nothing more.
    pub fn send(&self, frame: &[u8]) {
        with_port(|port| {
            if port.outbox.len() + frame.len() > QUEUE_BYTES {
                port.outbox.clear();
            }
            for &byte in frame {
                // There is room for any one frame.
                let _ = port.outbox.push_back(byte);
            }
            port.offer_packet();
        });
    }
}

impl Port {
    fn offer_packet(&mut self) {
        // After a full packet, the host would hold the bytes back and wait for more.
        let (waiting, _) = self.outbox.as_slices();
        let packet = &waiting[..waiting.len().min(PACKET_BYTES - 1)];
        if !packet.is_empty() {
            for _ in 0..self.serial.write_packet(packet).unwrap_or(0) {
                self.outbox.pop_front();
            }
        }
    }
}

#[interrupt]
fn USBCTRL_IRQ() {
    with_port(|port| {
        port.device.poll(&mut [&mut port.serial]);
        let mut packet = [0; PACKET_BYTES];
        let length = port.serial.read_packet(&mut packet).unwrap_or(0);
        INBOX.put(&packet[..length]);
        port.offer_packet();
    });
}

fn with_port(change: impl FnOnce(&mut Port)) {
    free(|alone| PORT.borrow(alone).borrow_mut().as_deref_mut().map(change));
}
