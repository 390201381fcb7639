package policy

// Account is where a stack is deployed. Its parts may be deploy-time values.
type Account struct{ Partition, Region, ID string }

// ARN is that of a resource in the account. IAM's have no region.
func (a Account) ARN(service, resource string) string {
	if service == "iam" {
		a.Region = ""
	}
	return "arn:" + a.Partition + ":" + service + ":" + a.Region + ":" + a.ID + ":" + resource
}
