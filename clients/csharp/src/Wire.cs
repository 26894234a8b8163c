// The protobuf wire format, for the generated messages.
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Text;
using Navd.V1;

namespace Navd
{
    internal sealed class Writer
    {
        private const int FirstCapacity = 1024, MostKept = 1 << 20;

        public byte[] Buffer { get; private set; } = new byte[FirstCapacity];

        public int Size { get; set; }

        public ArraySegment<byte> Written => new(Buffer, 0, Size);

        public void Clear()
        {
            Size = 0;
            if (Buffer.Length > MostKept) Buffer = new byte[FirstCapacity];
        }

        /// <summary>Makes sure of room for so many more bytes, and returns all the room that there is.</summary>
        public ArraySegment<byte> Reserve(int size)
        {
            if (size > Buffer.Length - Size)
            {
                var larger = new byte[Math.Max(checked(Size + size), Math.Min(2L * Buffer.Length, 1 << 30))];
                Array.Copy(Buffer, larger, Size);
                Buffer = larger;
            }
            return new ArraySegment<byte>(Buffer, Size, Buffer.Length - Size);
        }

        /// <summary>Adds bytes for the caller to fill.</summary>
        public Span<byte> Add(int size)
        {
            Reserve(size);
            Size += size;
            return Buffer.AsSpan(Size - size, size);
        }

        /// <summary>Starts something whose length goes before it. Finish takes the result.</summary>
        public int Begin()
        {
            Add(1);
            return Size;
        }

        public void Finish(int start)
        {
            int length = Size - start, extra = 0;
            for (int rest = length >> 7; rest > 0; rest >>= 7) extra++;
            Reserve(extra);
            if (extra > 0) Array.Copy(Buffer, start, Buffer, start + extra, length);
            Size = start - 1;
            Int32(length);
            Size += length;
        }

        public void UInt64(ulong value)
        {
            for (; value > 127; value >>= 7) Add(1)[0] = (byte)(value | 128);
            Add(1)[0] = (byte)value;
        }

        public void UInt32(uint value) => UInt64(value);

        public void Int32(int value) => UInt64((ulong)value);

        public void SInt32(int value) => UInt32((uint)((value << 1) ^ (value >> 31)));

        public void Bool(bool value) => UInt64(value ? 1u : 0u);

        public void Double(double value) => BinaryPrimitives.WriteInt64LittleEndian(Add(8), BitConverter.DoubleToInt64Bits(value));

        public void Float(float value) => BinaryPrimitives.WriteInt32LittleEndian(Add(4), BitConverter.SingleToInt32Bits(value));

        public void String(string value)
        {
            int size = Encoding.UTF8.GetByteCount(value);
            Int32(size);
            Encoding.UTF8.GetBytes(value, Add(size));
        }

        public void Bytes(byte[] value)
        {
            Int32(value.Length);
            value.CopyTo(Add(value.Length));
        }

        public void Message(ApiMessage value)
        {
            int start = Begin();
            value.WriteTo(this);
            Finish(start);
        }
    }

    internal sealed class Reader
    {
        private const uint EntryKey = 10, EntryValueNumber = 2;
        private readonly byte[] _buffer;
        private readonly int _limit;

        public Reader(ArraySegment<byte> bytes)
        {
            _buffer = bytes.Array!;
            At = bytes.Offset;
            _limit = bytes.Offset + bytes.Count;
        }

        public int At { get; set; }

        public bool HasMore => At < _limit;

        /// <summary>Reads a length, and returns where what it measures ends.</summary>
        public int End()
        {
            ulong length = UInt64();
            return length <= (ulong)(_limit - At) ? At + (int)length : throw Truncated();
        }

        public ulong UInt64()
        {
            ulong value = 0;
            for (int shift = 0; HasMore; shift += 7)
            {
                value |= (ulong)(_buffer[At] & 127) << shift;
                if (_buffer[At++] < 128) return value;
            }
            throw Truncated();
        }

        public uint UInt32() => (uint)UInt64();

        public int Int32() => (int)UInt64();

        public int SInt32()
        {
            uint bits = UInt32();
            return (int)(bits >> 1) ^ -(int)(bits & 1);
        }

        public bool Bool() => UInt64() != 0;

        public double Double() => BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(TakeTo(At + 8)));

        public float Float() => BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(TakeTo(At + 4)));

        public string String() => Encoding.UTF8.GetString(TakeTo(End()));

        public byte[] Bytes() => TakeTo(End()).ToArray();

        public T Message<T>(T empty)
            where T : ApiMessage
        {
            empty.ReadFrom(this, End());
            return empty;
        }

        public void Entry<T>(Dictionary<string, T> map, Func<T> readValue)
        {
            string key = "";
            T value = default!;
            for (int end = End(); At < end;)
            {
                uint tag = UInt32();
                if (tag == EntryKey) key = String();
                else if (tag >> 3 == EntryValueNumber) value = readValue();
                else Skip(tag);
            }
            map[key] = value;
        }

        public void Skip(uint tag)
        {
            switch (tag & 7)
            {
                case 0: UInt64(); break;
                case 1: TakeTo(At + 8); break;
                case 2: TakeTo(End()); break;
                case 5: TakeTo(At + 4); break;
                default: throw new InvalidDataException($"a field with the tag {tag}");
            }
        }

        private static InvalidDataException Truncated() => new("a message is cut short");

        private ReadOnlySpan<byte> TakeTo(int end)
        {
            if (end > _limit) throw Truncated();
            var taken = new ReadOnlySpan<byte>(_buffer, At, end - At);
            At = end;
            return taken;
        }
    }
}
