"""C#: xUnit, NUnit, MSTest, FluentAssertions and the `dotnet` command."""
