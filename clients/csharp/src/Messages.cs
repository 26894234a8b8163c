namespace Navd.V1
{
    /// <summary>A message of the API. Its subclasses are generated from the schema.</summary>
    public abstract class ApiMessage
    {
        internal abstract void WriteTo(Writer writer);

        internal abstract void ReadFrom(Reader reader, int end);
    }

    /// <summary>The request of the method that replies with <typeparamref name="TReply"/>.</summary>
    public abstract class Request<TReply> : ApiMessage
        where TReply : ApiMessage, new()
    {
        internal abstract string Method { get; }

        /// <summary>The grid or graph that it names, or "".</summary>
        internal abstract string Key { get; }

        internal abstract bool IsForRoom { get; }

        /// <summary>Whether sending a room's request twice does no more than sending it once.</summary>
        internal abstract bool IsRepeatable { get; }

        /// <summary>Appends the grid, and where the method takes them, an id and the epoch.</summary>
        internal abstract void WriteRoomFields(Writer writer, string grid, string epoch);
    }

    public sealed partial class Place
    {
        /// <summary>A point in world units.</summary>
        public static Place At(double x, double y) => new() { X = x, Y = y };

        /// <summary>A point on the ground that is nearest to a height.</summary>
        public static Place At(Vector point, double height) => new() { X = point.X, Y = point.Y, Height = (float)height };

        /// <summary>The centre of a cell.</summary>
        public static Place InCell(int col, int row) => new() { Col = col, Row = row };

        public static implicit operator Place(Vector point) => At(point.X, point.Y);
    }
}
