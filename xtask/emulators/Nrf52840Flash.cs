// What Renode's nRF52840 lacks: the flash controller, the flash after the program, and the words that lock the debug
// port. The methods that return text are the commands of `xtask/src/firmware/boards/emulator.rs`.
using System;
using System.Linq;
using Antmicro.Renode.Core;
using Antmicro.Renode.Core.Extensions;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.Memory;

namespace Antmicro.Renode.Peripherals.Miscellaneous
{
    public class Nrf52840Flash : IBytePeripheral, IWordPeripheral, IDoubleWordPeripheral
    {
        const int Start = 0x20000, Bytes = 0xE0000, PageBytes = 4096;
        const long Ready = 0x400, Config = 0x504, ErasePage = 0x508, Variant = 0x104, Approtect = 0x1208;
        const uint Writing = 1, Erasing = 2, Erased = uint.MaxValue;
        // A cut tears this word of its write.
        const int TornWord = 8;

        readonly IMachine machine;
        readonly MappedMemory ram;
        readonly byte[] flash = Enumerable.Repeat((byte)0xFF, Bytes).ToArray();
        // The variant is "AAF0", a chip of revision 3.
        uint mode, variant = 0x41414630, approtect = Erased, approtectDisable;
        int changesLeft = -1, wordsWritten;
        bool isLastChange, isCut, isProgramming;

        public Nrf52840Flash(IMachine machine, MappedMemory ram)
        {
            this.machine = machine;
            this.ram = ram;
        }

        public void Reset()
        {
            (mode, approtectDisable, changesLeft, isLastChange, isCut) = (0, 0, -1, false, false);
        }

        public byte ReadByte(long offset) => flash[offset];
        public ushort ReadWord(long offset) => BitConverter.ToUInt16(flash, (int)offset);
        public uint ReadDoubleWord(long offset) => BitConverter.ToUInt32(flash, (int)offset);

        // Only a programmer writes less than an aligned word.
        public void WriteByte(long offset, byte value)
        {
            if(isProgramming) flash[offset] = value;
        }

        public void WriteWord(long offset, ushort value) { }

        public void WriteDoubleWord(long offset, uint value)
        {
            if(mode != Writing || offset % 4 != 0 || isCut) return;
            isCut = isLastChange && wordsWritten++ == TornWord;
            var left = ReadDoubleWord(offset) & (isCut ? value | 0xFF00FF00 : value);
            BitConverter.GetBytes(left).CopyTo(flash, offset);
        }

        [ConnectionRegion("nvmc")]
        public uint ReadController(long offset) => offset == Ready ? 1 : offset == Config ? mode : 0;

        [ConnectionRegion("nvmc")]
        public void WriteController(long offset, uint value)
        {
            if(offset == Config)
            {
                mode = value;
                // A change is all that is done between enabling one and the next.
                if(mode != 0) (isLastChange, wordsWritten) = (changesLeft-- == 0, 0);
            }
            else if(offset == ErasePage && mode == Erasing && value % PageBytes == 0 && !isCut)
            {
                isCut = isLastChange;
                for(var at = 0; at < PageBytes; at += isCut ? 2 : 1) flash[value - Start + at] = 0xFF;
            }
        }

        [ConnectionRegion("information")]
        public uint ReadInformation(long offset) => offset == Variant ? variant : offset == Approtect ? approtect : Erased;

        [ConnectionRegion("information")]
        public void WriteInformation(long offset, uint value)
        {
            if(offset == Approtect && mode == Writing) approtect &= value;
        }

        [ConnectionRegion("approtect")]
        public uint ReadDisable(long offset) => approtectDisable;

        [ConnectionRegion("approtect")]
        public void WriteDisable(long offset, uint value) => approtectDisable = value;

        // Swaps the chip for another, with the same flash.
        public string Chip(uint variant, uint approtect) => Answer(() => (this.variant, this.approtect) = (variant, approtect));

        public string Program(string hexFile) => Answer(() =>
        {
            machine.Pause();
            isProgramming = true;
            machine.SystemBus.LoadHEX(hexFile);
            isProgramming = false;
        });

        public string PowerOn(byte paint) => Answer(() =>
        {
            machine.Pause();
            ram.WriteBytes(0, Enumerable.Repeat(paint, (int)ram.Size).ToArray());
            machine.Reset();
            machine.SystemBus.GetCPUs().OfType<CPU.CortexM>().Single().VectorTableOffset = 0;
            EmulationManager.Instance.CurrentEmulation.StartAll();
            machine.Start();
        });

        public string CutPowerAfter(int changes) => Answer(() => changesLeft = changes);
        public string WasCut() => "answer:" + isCut;
        public string Poke(ulong address, uint word) => Answer(() => machine.SystemBus.WriteDoubleWord(address, word));

        public string Peek(ulong address, int length)
        {
            var words = Enumerable.Range(0, length / 4).Select(index => machine.SystemBus.ReadDoubleWord(address + 4 * (ulong)index));
            return "answer:" + BitConverter.ToString(words.SelectMany(BitConverter.GetBytes).ToArray()).Replace("-", "");
        }

        static string Answer(Action command)
        {
            command();
            return "answer:";
        }
    }
}
