using System;

namespace Navd
{
    /// <summary>Why a call failed.</summary>
    public sealed class NavException : Exception
    {
        public NavException(string code, string message, Exception? cause = null)
            : base(message, cause)
        {
            Code = code;
        }

        /// <summary>One of the API's codes, such as "not_found", or "data_loss" for a lost room.</summary>
        public string Code { get; }

        /// <summary>Whether it failed only because the daemon cannot be reached just now.</summary>
        public bool IsOutage => Code == "unavailable";
    }
}
