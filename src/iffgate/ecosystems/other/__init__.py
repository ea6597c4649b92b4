"""The languages that have no folder of their own. Their files get a role, but no grammar reads them."""
