// Renode's UARTE goes on writing past its buffer if bytes come between two receptions. A real one holds them back.
using Antmicro.Renode.Core;

namespace Antmicro.Renode.Peripherals.UART
{
    public class Nrf52840Uarte : NRF52840_UART
    {
        const long BufferBytes = 0x538, ReceivedBytes = 0x53C;

        public Nrf52840Uarte(IMachine machine) : base(machine, easyDMA: true) { }

        protected override void CharWritten()
        {
            if(ReadDoubleWord(ReceivedBytes) < ReadDoubleWord(BufferBytes)) base.CharWritten();
        }
    }
}
